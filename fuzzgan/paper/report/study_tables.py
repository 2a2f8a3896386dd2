"""Table IV."""

from itertools import starmap

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.quality_tables import NOT_REPORTED
from fuzzgan.paper.report.results import Results
from fuzzgan.report.markdown import NOT_RUN, NOTHING, percent, table, with_interval


def people_table(results: Results) -> str:
    people, paper = results.stages["answers"], results.published
    rows = [["Raters", paper.raters, people["raters"] or NOT_RUN]]
    for key, title, published in (
        ("accuracy", "Right about real or generated", percent(paper.human_accuracy, 2)),
        ("read_generated", "Read a generated image as its intended class", NOT_REPORTED),
        ("read_real", "Read a real image as its class", NOT_REPORTED),
    ):
        ours = with_interval(**people["scores"][key]) if people["scores"] else NOT_RUN
        rows.append([title, published, ours])
    return table(["People", "The paper", f"`{people['method']}`"], rows)


def detector_table(results: Results) -> str:
    def row(name: str, title: str) -> list[str]:
        if not (found := results.stages["detector"][name]):
            return [title, f"{NOT_RUN}: too few tests", NOTHING, NOTHING]
        counts = (f"{found[key]:,}" for key in ("trained_on", "held_out"))
        return [title, with_interval(found["accuracy"], found["interval"]), *counts]

    titles = {method: f"`{method}`" for method in METHODS} | {"control": "Control"}
    header = ["Suite", "The detector's accuracy", "Training images", "Held-out images"]
    return table(header, starmap(row, titles.items()))
