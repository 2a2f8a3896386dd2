"""The figures behind Figure 5, and the retraining matrix."""

from statistics import mean

from pydantic import TypeAdapter

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.results import SOURCES, Results
from fuzzgan.repair.judging import Unseen
from fuzzgan.report.markdown import gain, percent, points, table
from fuzzgan.report.repair_table import HEADER, repair_finding, repair_rows


def repair_table(results: Results) -> str:
    paper = results.published
    # Its mixed set has two real images for each test, and at first every test is wrong.
    implied = f"≈ {percent(2 * paper.accuracy * paper.retraining_gain, 0)}"
    rows = [["The paper", "retrained", "", implied, "", "", gain(paper.retraining_gain)]]
    for method in METHODS:
        for model, title in {"before": "before", "control": "control", method: "retrained"}.items():
            score, (difference, ratio) = results.models[model], results.mixed_gain(model, method)
            gains = ["", ""] if model == "before" else [points(difference), gain(ratio)]
            accuracies = [percent(score[part][method]) for part in ("tests", "mixed")]
            rows.append([f"`{method}`", title, percent(score["clean"], 2), *accuracies, *gains])
    return table(
        ["Tests", "Model", "Clean", "Other tests", "Mixed", "Gain on mixed", "Relative gain"], rows
    )


def _fault_sources(results: Results) -> list[str]:
    """Not `paper`, whose labels are unchecked, nor `edit_real`, which would count ours twice."""
    counts = results.stages["repair"]["scoring_tests"]
    return [name for name in SOURCES if name not in ("paper", "edit_real") and counts[name]]


def mean_repair(results: Results, model: str) -> float | None:
    shares = [results.models[model]["tests"][name] for name in _fault_sources(results)]
    return float(mean(shares)) if shares else None


def matrix(results: Results) -> str:
    rows = []
    for name, title in ({"control": "Control"} | SOURCES).items():
        score = results.models[name]
        cells = [
            ("**{}**" if other == name else "{}").format(percent(score["tests"][other], 0))
            for other in SOURCES
        ]
        trained_on = f"{title} ({score['training']['tests']:,})"
        rows.append(
            [trained_on, percent(score["clean"], 2), percent(mean_repair(results, name)), *cells]
        )
    counts = results.stages["repair"]["scoring_tests"]
    columns = (f"{title} ({counts[name]:,})" for name, title in SOURCES.items())
    return table(["Retrained with", "Clean", "Mean", *columns], rows)


def repair_wins(results: Results) -> list[str]:
    """The sources whose retraining repairs more, on the mean, than the default method's."""
    means = {name: mean_repair(results, name) or 0 for name in SOURCES}
    return [
        f"{SOURCES[name]} ({percent(share)})"
        for name, share in means.items()
        if share > means["refereed"]
    ]


def _unseen(results: Results) -> Unseen:
    return TypeAdapter(Unseen).validate_python(results.stages["closed_loop"]["unseen"])


def closed_loop_finding(results: Results) -> str:
    return repair_finding(_unseen(results), results.stages["closed_loop"]["blend"] > 0)


def closed_loop_table(results: Results) -> str:
    return table(HEADER, repair_rows(_unseen(results)))
