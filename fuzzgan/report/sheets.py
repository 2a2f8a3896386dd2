"""Sheets of labelled images. Every image on them is drawn at random, never picked."""

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.report.drawing import CONFUSIONS, Row, arrow, sheet
from fuzzgan.report.results import SOURCES, Results

COLUMNS = 14


def _shuffled(count: int, results: Results) -> Tensor:
    return torch.from_numpy(np.random.default_rng(results.seed).permutation(count))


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


def suite_sheet(results: Results, method: str, rows: int) -> Figure:
    suite, classes = results.suites[method], results.classes
    return sheet(
        [
            (
                "",
                suite.tests.pixels[row],
                [arrow(classes[suite.tests.labels[i]], classes[suite.predicted[i]]) for i in row],
            )
            for row in _shuffled(len(suite.tests), results).split(COLUMNS)[:rows]
        ]
    )


def confusion_sheet(results: Results) -> Figure:
    pixels, rows = results.suites["refereed"].tests.pixels, []
    for confusion in results.stages["error_rate"]["suites"]["refereed"]["confusions"][:CONFUSIONS]:
        tests = torch.tensor(confusion["tests"])
        label, predicted = (results.classes[confusion[key]] for key in ("label", "predicted"))
        shown = tests[_shuffled(len(tests), results)[: COLUMNS - 2]]
        rows.append((f"{label} read as {predicted} ({len(tests)})", pixels[shown], list[str]()))
    return sheet(rows)


def sources_sheet(results: Results) -> Figure:
    """Figure 6."""
    rows = []
    for name, title in SOURCES.items():
        tests = results.samples[name].for_scoring
        shown = tests[_shuffled(len(tests), results)[: COLUMNS - 2]]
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
