"""The sheets that set methods, classes or epochs side by side."""

from matplotlib.figure import Figure

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.results import SOURCES, Results
from fuzzgan.report.sheets import Row, sheet, shuffled

COLUMNS = 14


def examples_sheet(results: Results) -> Figure:
    """Table IV: the classes side by side. Candidates are stored in random order."""
    each = max(1, (COLUMNS - 2) // len(results.classes))

    def some_of_each(name: str, turn: int) -> Row:
        images = results.samples[name].candidates
        by_class = [
            images[images.labels == label][turn * each : (turn + 1) * each]
            for label in range(len(results.classes))
        ]
        drawn = sum(by_class, images[:0])
        return (
            SOURCES[name],
            drawn.pixels,
            [results.classes[label] for label in drawn.labels.tolist()],
        )

    return sheet([some_of_each(name, turn) for name in ("real", *METHODS) for turn in range(3)])


def sources_sheet(results: Results) -> Figure:
    """Figure 6."""
    rows = []
    for name, title in SOURCES.items():
        tests = results.samples[name].for_scoring
        shown = tests[shuffled(len(tests), results.seed)[: COLUMNS - 2]]
        rows.append(
            (title, shown.pixels, [results.classes[label] for label in shown.labels.tolist()])
        )
    return sheet(rows)


def snapshots_sheet(results: Results) -> Figure:
    """A column is one noise, class and neuron, followed through the epochs."""
    rows = []
    for epoch in results.epochs:
        shown = results.snapshots[epoch][: COLUMNS - 2]
        intended = [results.classes[label] for label in shown.labels.tolist()]
        rows.append((f"Epoch {epoch}", shown.pixels, intended * (epoch == max(results.epochs))))
    return sheet(rows)
