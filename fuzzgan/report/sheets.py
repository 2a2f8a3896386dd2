"""Sheets of labelled images. Every image on them is drawn at random, never picked."""

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.report.results import SOURCES, Results

COLUMNS = 14
CONFUSIONS = 8
CELL_INCHES = 0.62
INCHES_PER_PIXEL = 0.0135
MAX_CAPTION = 9

# A row's title, its images, and a caption for each image.
Row = tuple[str, Tensor, list[str]]


def _sheet(rows: list[Row]) -> Figure:
    columns = max([1, *(len(pixels) for _, pixels, _ in rows)])
    cell = max([CELL_INCHES, *(INCHES_PER_PIXEL * pixels.shape[3] for _, pixels, _ in rows)])
    type_scale = CELL_INCHES / cell
    lines = max([0, *(text.count("\n") + 1 for _, _, captions in rows for text in captions)])
    pitch = 1.08 + 0.3 * type_scale * lines
    margin = 0.15 * type_scale * max([0, *(len(title) for title, _, _ in rows)]) + 0.2
    width, height = margin + 1.08 * columns, pitch * max(len(rows), 1) + 0.1
    figure = Figure((cell * width, cell * height))
    axes = figure.add_axes((0, 0, 1, 1))
    for number, (title, pixels, captions) in enumerate(rows):
        top = number * pitch
        axes.text(-0.15, top + 0.5, title, ha="right", va="center", size=10, parse_math=False)
        for column, image in enumerate(pixels):
            left = 1.08 * column
            colour = image.expand(3, -1, -1).permute(1, 2, 0).numpy()
            axes.imshow(colour, extent=(left, left + 1, top + 1, top), interpolation="nearest")
            if captions:
                axes.text(
                    left + 0.5,
                    top + 1.05,
                    captions[column],
                    ha="center",
                    va="top",
                    size=9,
                    parse_math=False,
                )
    axes.set(xlim=(-margin, width - margin), ylim=(height - 0.1, -0.1))
    axes.set_axis_off()
    return figure


def _shuffled(count: int, results: Results) -> Tensor:
    return torch.from_numpy(np.random.default_rng(results.seed).permutation(count))


def _arrow(intended: str, predicted: str) -> str:
    gap = " " if len(intended + predicted) + 3 <= MAX_CAPTION else "\n"
    return f"{intended}{gap}→ {predicted}"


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

    return _sheet([some_of_each(name, turn) for name in ("real", *METHODS) for turn in range(3)])


def suite_sheet(results: Results, method: str, rows: int) -> Figure:
    suite, classes = results.suites[method], results.classes
    return _sheet(
        [
            (
                "",
                suite.tests.pixels[row],
                [_arrow(classes[suite.tests.labels[i]], classes[suite.predicted[i]]) for i in row],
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
    return _sheet(rows)


def sources_sheet(results: Results) -> Figure:
    """Figure 6."""
    rows = []
    for name, title in SOURCES.items():
        tests = results.samples[name].for_scoring
        shown = tests[_shuffled(len(tests), results)[: COLUMNS - 2]]
        rows.append(
            (title, shown.pixels, [results.classes[label] for label in shown.labels.tolist()])
        )
    return _sheet(rows)
