"""Sheets of labelled images. Every image on them is drawn at random, never picked."""

from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from fuzzgan.core.files import atomic
from fuzzgan.report.fonts import find_fonts, width_of
from fuzzgan.suites.suite import Suite

DOTS_PER_INCH = 100
MAX_CELL_INCHES = 1.7
INCHES_PER_LETTER = 0.075
MAX_NAME = 14
CELL_INCHES = 0.62
INCHES_PER_PIXEL = 0.0135
MAX_CAPTION = 9
# The commonest, which get a row each.
CONFUSIONS = 8

# A row's title, its images, and a caption for each image.
Row = tuple[str, Tensor, list[str]]


def sheet(rows: list[Row]) -> Figure:
    columns = max([1, *(len(pixels) for _, pixels, _ in rows)])
    cell = max([CELL_INCHES, *(INCHES_PER_PIXEL * pixels.shape[3] for _, pixels, _ in rows)])
    widest = max(
        [0, *(width_of(line) for *_, texts in rows for t in texts for line in t.split("\n"))]
    )
    cell = min(max(cell, INCHES_PER_LETTER * widest), MAX_CELL_INCHES)
    type_scale = CELL_INCHES / cell
    lines = [max([0, *(text.count("\n") + 1 for text in captions)]) for _, _, captions in rows]
    tops = [0, *accumulate(1.08 + 0.3 * type_scale * count for count in lines or [0])]
    longest = max([0, *(width_of(line) for title, _, _ in rows for line in title.split("\n"))])
    margin = 0.15 * type_scale * longest + 0.2
    width, height = margin + 1.08 * columns, tops[-1] + 0.1
    figure = Figure((cell * width, cell * height))
    axes = figure.add_axes((0, 0, 1, 1))
    for number, (title, pixels, captions) in enumerate(rows):
        top = tops[number]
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


def shortened(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().split())
    if width_of(name) <= MAX_NAME:
        return name
    return next(f"{name[:n]}…" for n in range(MAX_NAME, 0, -1) if width_of(name[:n]) < MAX_NAME)


def arrow(intended: str, predicted: str) -> str:
    intended, predicted = map(shortened, (intended, predicted))
    gap = " " if width_of(intended + predicted) + 3 <= MAX_CAPTION else "\n"
    return f"{intended}{gap}→ {predicted}"


def shuffled(count: int, seed: int) -> Tensor:
    return torch.from_numpy(np.random.default_rng(seed).permutation(count))


def suite_sheet(suite: Suite, lines: int, columns: int, originals: Tensor | None = None) -> Figure:
    """`originals` are the real images behind the tests, and are shown above them."""
    tests, names, rows = suite.tests, suite.summary["classes"], list[Row]()
    for line in shuffled(len(tests), suite.summary["seed"]).split(columns)[:lines]:
        captions = [arrow(names[tests.labels[i]], names[suite.predicted[i]]) for i in line]
        rows += [] if originals is None else [("original", originals[line], [])]
        rows.append(("" if originals is None else "test", tests.pixels[line], captions))
    return sheet(rows)


def confusions_sheet(
    suite: Suite, confusions: list[Any], columns: int, title: Callable[[str, str], str] = arrow
) -> Figure:
    rows = list[Row]()
    for pair in confusions[:CONFUSIONS]:
        tests = torch.tensor(pair["tests"])
        shown = tests[shuffled(len(tests), suite.summary["seed"])[:columns]]
        named = title(*(suite.summary["classes"][pair[key]] for key in ("label", "predicted")))
        rows.append((f"{named} ({len(tests)})", suite.tests.pixels[shown], []))
    return sheet(rows)


def save_figure(figure: Figure, path: Path) -> None:
    find_fonts(figure)
    with atomic(path) as scratch:
        figure.savefig(scratch, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
