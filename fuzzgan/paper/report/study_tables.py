"""Table IV."""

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
    def row(method: str) -> list[str]:
        if not (found := results.stages["detector"][method]):
            return [f"`{method}`", f"{NOT_RUN}: too few tests", *[NOTHING] * 3]
        return [
            f"`{method}`",
            with_interval(found["accuracy"], found["interval"]),
            f"{percent(found['control'])}, on {found['real_errors']:,} errors",
            f"{found['trained_on']:,}",
            f"{found['held_out']:,}",
        ]

    header = ["Suite", "The detector's accuracy", "Control", "Training images", "Held-out images"]
    return table(header, map(row, METHODS))
