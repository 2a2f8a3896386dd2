"""The report of a search by conditions: what breaks the model, and why."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import batched
from math import ceil
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.core.spreadsheet import write_csv, write_records
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.report.browser import write_faults_page
from fuzzgan.report.markdown import with_names
from fuzzgan.report.sheets import Row, save_figure, sheet, shortened
from fuzzgan.report.templating import render
from fuzzgan.scoring.diagnosis import Diagnosis, Rate

SHOWN_FAULTS, SHOWN_WRONG, SHOWN_CLASSES, ACROSS = 18, 6, 10, 6
COLOUR = "#0072B2"


def headline(found: Diagnosis, quote: Callable[[str], str] = "`{}`".format) -> str:
    """The finding in a few sentences. `quote` sets off a name of the user's."""
    tests, photos = len(found.suite.tests), len(found.confidence)
    lead = (
        f"{tests:,} of the {photos:,} photos that the model gets right go wrong"
        if found.about["labelled"]
        else f"{tests:,} of the {photos:,} photos get another answer"
    )
    sentences = [f"{lead} under an ordinary change."]
    if found.suite.summary["stopped"] in ("minutes", "interrupted", "size"):
        sentences.append("The search was stopped early, so more may.")
    if worst := [(m["title"], rate) for m, rate, _ in found.worst_moves[:2] if rate.failed]:
        (first, rate), *second = worst
        rest = "".join(f", {title} {each.share:.0%}" for title, each in second)
        sentences.append(f"{first[0].upper()}{first[1:]} breaks {rate.share:.0%}{rest}.")
    if (classes := found.worst_classes) and (top := classes[0])["rate"].failed > 1:
        into = quote(top["into"][0][0])
        sentences.append(f"{quote(top['name'])} suffers most, and turns into {into}.")
    if slight := len(found.slight):
        sentences.append(f"{slight:,} break{'s' * (slight == 1)} under a single, slight change.")
    return " ".join(sentences)


def _curves(found: Diagnosis) -> Figure:
    points: dict[str, dict[float, Rate]] = defaultdict(dict)
    for number, move in enumerate(found.facts["moves"]):
        for level in (LEVELS // 2, LEVELS):
            if (rate := found.rates[number, level]).asked:
                points[move["name"]][move["strengths"][level]] = rate
    moves = {move["name"]: move for move, *_ in found.worst_moves}
    across = min(5, len(moves))
    lines = ceil(len(moves) / across)
    figure = Figure((2.3 * across + 0.6, 2.1 * lines), layout="constrained")
    panels = list(figure.subplots(lines, across, sharey=True, squeeze=False).flat)
    for axes, (name, move) in zip(panels, moves.items(), strict=False):
        rows = [
            (x, 1 - rate.share, *(1 - end for end in rate.interval))
            for x, rate in points[name].items()
        ]
        x, right, high, low = zip(*sorted([*rows, (move["neutral"], 1, 1, 1)]), strict=True)
        axes.fill_between(x, low, high, color=COLOUR, alpha=0.18, linewidth=0)
        axes.plot(x, right, "o-", color=COLOUR, markersize=4, clip_on=False)
        axes.set_title(
            f"{name} ({move['unit']})" if move["unit"] else name, size=10, parse_math=False
        )
        axes.set_xticks(x, [f"{value:g}" for value in x], size=8)
        axes.xaxis.set_inverted(max(x) == move["neutral"] > 0)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(alpha=0.25)
    panels[0].set_ylim(top=1)
    for axes in panels[len(moves) :]:
        axes.set_axis_off()
    figure.supylabel("Still right", size=10)
    return figure


def faults_sheet(found: Diagnosis) -> Figure:
    suite, names, rows = found.suite, found.classes, list[Row]()
    for line in map(list, batched(found.ranked[:SHOWN_FAULTS], ACROSS)):
        photos = [found.facts["broken"][test] for test in line]
        before = [
            f"{shortened(names[found.labels[p]])}, {found.confidence[p]:.0%} sure" for p in photos
        ]
        after = [
            "\n".join(
                [
                    f"→ {shortened(names[suite.predicted[t]])}",
                    *suite.manifest["cause"][t].split("; "),
                ]
            )
            for t in line
        ]
        rows += [
            ("original", found.pool.pixels[photos], before),
            ("test", suite.tests.pixels[line], after),
        ]
    return sheet(rows)


def _wrong(found: Diagnosis, row_of: dict[str, int]) -> Figure:
    shown = found.already_wrong[:SHOWN_WRONG]
    keys = {"label": "label", "model": "predicted", "oracle": "oracle"}
    captions = [
        "\n".join(f"{title}: {shortened(each[key])}" for title, key in keys.items() if each[key])
        for each in shown
    ]
    return sheet([("", found.pool.pixels[[row_of[each["image"]] for each in shown]], captions)])


def _render(template: str, found: Diagnosis, **values: Any) -> bytes:
    words = with_names(partial(headline, found))
    return render(template, d=found, headline=words, levels=LEVELS, **values)


def write_diagnosis(found: Diagnosis, names: list[str], folder: Path) -> None:
    """`names` are those of the pool's photos."""
    suite, wrong, figures = found.suite, found.already_wrong, folder / "figures"
    save_figure(_curves(found), figures / "conditions.png")
    if suite.tests:
        save_figure(faults_sheet(found), figures / "faults.png")
    if wrong:
        save_figure(
            _wrong(found, {name: row for row, name in enumerate(names)}), figures / "wrong.png"
        )
    is_judged = found.judge["kind"] != "none"
    write_csv(
        folder / "audit.csv", {"file": suite.files, "confirmed": [is_judged] * len(suite.files)}
    )
    keys = ("image", "label", "predicted", "oracle", "oracle_confidence", "likely_label_error")
    write_records(folder / "already_wrong.csv", wrong, keys)
    write_records(folder / "copies.csv", found.about["copies"], ("image", "same_as", "reason"))
    originals = [found.pool.pixels[row] for row in found.facts["broken"]]
    write_faults_page(found.about["name"], suite, folder, originals, headline(found, "“{}”".format))
    write_json(folder / "metrics.json", metrics(found))
    write_bytes(folder / "README.md", _render("diagnosis.md.jinja", found, shown=SHOWN_CLASSES))


def write_diagnosis_findings(found: Diagnosis, name: str, path: Path) -> None:
    """This subject's part of the pipeline's first page."""
    write_bytes(path, _render("diagnosis_summary.md.jinja", found, name=name))


def metrics(found: Diagnosis) -> dict[str, Any]:
    summary = found.suite.summary
    confirmed = summary["tests"] * (found.judge["kind"] != "none")
    return {
        "tests": summary["tests"],
        "confirmed": confirmed,
        "confirmed_share": confirmed / max(summary["candidates"], 1),
        "photos": len(found.confidence),
        "coverage": summary["coverage"],
        "valid": not summary["problems"],
    }
