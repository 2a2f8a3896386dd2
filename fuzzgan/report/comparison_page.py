"""The report of a comparison: the verdict, and what the new model broke."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from fuzzgan.core.errors import some
from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.core.spreadsheet import write_records
from fuzzgan.report.browser import write_faults_page
from fuzzgan.report.diagnosis_page import faults_sheet, metrics
from fuzzgan.report.markdown import with_names
from fuzzgan.report.sheets import save_figure, shortened
from fuzzgan.report.templating import render
from fuzzgan.scoring.comparison import AS_THEY_ARE, Compared
from fuzzgan.scoring.verdicts import Difference

SHOWN_CLASSES, SHOWN_PHOTOS = 20, 10
COLOURS = {"better": "#0072B2", "worse": "#D55E00", "no different": "#777777"}


def change(difference: Difference) -> str:
    """In points, with its interval."""
    low, high = (100 * end for end in difference.interval)
    return f"{100 * (difference.new - difference.old):+.1f} ({low:+.1f} to {high:+.1f})"


def headline(compared: Compared, quote: Callable[[str], str] = "`{}`".format) -> str:
    verdicts, facts = compared.verdicts, compared.found.facts
    overall = verdicts.overall
    points = change(overall).replace(" (", " points (")
    sentences = [
        f"The new model is {overall.verdict} overall: {points}, from {overall.old:.1%} to "
        f"{overall.new:.1%} right on {overall.images:,} plain and changed photos."
    ]
    changes = [part for part in verdicts.conditions if part.name != AS_THEY_ARE]
    for verdict in ("worse", "better"):
        places = [
            f"{word} {some(names, 5)}"
            for word, parts, say in (
                ("under", changes, str),
                ("on", verdicts.classes, quote),
            )
            if (names := [say(part.name) for part in parts if part.verdict == verdict])
        ]
        if any(p.verdict == verdict for p in verdicts.conditions if p.name == AS_THEY_ARE):
            places.insert(0, "on unchanged photos")
        sentences += [f"It is {verdict} {', and '.join(places)}."] * bool(places)
    lost, back = facts["regressions"]["confirmed"], facts["improvements"]
    reverse = f"and {back['confirmed']:,} the other way" if back else "the other way was not run"
    sentences.append(
        f"Photos that only the old model gets right under some change: {lost:,}, {reverse}."
    )
    if compared.found.suite.summary["stopped"] in ("minutes", "interrupted", "size"):
        sentences.append("The search was stopped early.")
    return " ".join(sentences)


def _intervals(parts: list[Difference]) -> Figure:
    figure = Figure((7, 0.8 + 0.25 * len(parts)), layout="constrained")
    axes = figure.subplots()
    for place, part in enumerate(parts):
        colour = COLOURS[part.verdict]
        axes.plot([100 * end for end in part.interval], [place] * 2, color=colour)
        axes.plot(100 * (part.new - part.old), place, "o", color=colour)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks([])
    for place, part in enumerate(parts):  # Not ticks, whose text is set anew as they are drawn.
        beside = {"xycoords": axes.get_yaxis_transform(), "ha": "right", "va": "center"}
        axes.annotate(part.name, (-0.02, place), parse_math=False, **beside)  # type: ignore[arg-type]
    axes.set(xlabel="Accuracy of the new model less the old one's, in points")
    axes.set_ylim(len(parts) - 0.5, -0.5)
    axes.grid(alpha=0.25, axis="x")
    return figure


def _worst_first(parts: list[Difference]) -> list[Difference]:
    return sorted(parts, key=lambda part: (part.verdict != "worse", part.new - part.old))


def write_comparison(compared: Compared, folder: Path) -> None:
    found, verdicts = compared.found, compared.verdicts
    conditions = _worst_first(verdicts.conditions)
    classes = _worst_first(verdicts.classes)[:SHOWN_CLASSES]
    named = [replace(part, name=f"class {shortened(part.name)}") for part in classes]
    save_figure(_intervals([verdicts.overall, *conditions, *named]), folder / "figures/verdict.png")
    if found.suite.tests:
        save_figure(faults_sheet(found), folder / "figures/regressions.png")
    keys = ("image", "label", "old", "new", "lost")
    write_records(folder / "changed_answers.csv", compared.changed_answers, keys)
    write_records(folder / "copies.csv", found.about["copies"], ("image", "same_as", "reason"))
    originals = [found.pool.pixels[row] for row in found.facts["broken"]]
    words = headline(compared, "“{}”".format)
    write_faults_page(found.about["new"]["name"], found.suite, folder, originals, words)
    write_json(folder / "metrics.json", metrics(found) | asdict(verdicts))
    page = render(
        "comparison.md.jinja",
        c=compared,
        headline=with_names(partial(headline, compared)),
        conditions=conditions,
        classes=classes,
        change=change,
        shown=SHOWN_PHOTOS,
    )
    write_bytes(folder / "README.md", page)
