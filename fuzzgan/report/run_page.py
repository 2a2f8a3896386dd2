"""The report on one target: what was found, how, and how far to trust it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from fuzzgan.files import write_bytes, write_json
from fuzzgan.fuzzing.suite import Suite
from fuzzgan.report.drawing import CONFUSIONS, Row, arrow, save_figure, sheet
from fuzzgan.report.templating import render
from fuzzgan.spreadsheet import write_csv
from fuzzgan.web.faults import write_faults_page

SHEET_PIXELS = 560


@dataclass(frozen=True)
class RunResults:
    """`originals` are the real images behind the tests, where there are some."""

    budget: str
    target: dict[str, Any]
    images: dict[str, int]
    judges: dict[str, str]
    calibration: dict[str, Any]
    audit: dict[str, Any]
    suite: Suite
    originals: list[Tensor]

    @property
    def classes(self) -> list[str]:
        return list(self.suite.summary["classes"])

    @cached_property
    def tests_by_class(self) -> Counter[int]:
        return Counter(self.suite.tests.labels.tolist())

    @property
    def problems(self) -> list[str]:
        return list(self.suite.summary["problems"])

    def metrics(self) -> dict[str, Any]:
        return {
            "tests": len(self.suite.tests),
            "confirmed": self.audit["suite"]["confirmed"],
            "confirmed_share": self.audit["candidates"]["confirmed"],
            "coverage": self.suite.summary["coverage"],
            "valid": not self.problems,
        }


def _drawn(results: RunResults, rows: list[int]) -> Tensor:
    shuffled = np.random.default_rng(results.suite.summary["seed"]).permutation(rows)
    return torch.from_numpy(shuffled).long()


def _columns(results: RunResults) -> int:
    return max(6, min(12, SHEET_PIXELS // results.suite.tests.pixels.shape[3]))


def _faults_sheet(results: RunResults) -> Figure:
    tests, names, rows = results.suite.tests, results.classes, list[Row]()
    lines = _drawn(results, list(range(len(tests)))).split(_columns(results))
    for line in lines[: 3 if results.originals else 6]:
        captions = [arrow(names[tests.labels[i]], names[results.suite.predicted[i]]) for i in line]
        if results.originals:
            rows.append(("original", torch.stack([results.originals[i] for i in line]), []))
        rows.append(("test" if results.originals else "", tests.pixels[line], captions))
    return sheet(rows)


def _confusions_sheet(results: RunResults) -> Figure:
    rows = list[Row]()
    for pair in results.audit["suite"]["confusions"][:CONFUSIONS]:
        title = arrow(*(results.classes[pair[key]] for key in ("label", "predicted")))
        shown = _drawn(results, pair["tests"])[: _columns(results)]
        rows.append((f"{title} ({len(pair['tests'])})", results.suite.tests.pixels[shown], []))
    return sheet(rows)


def write_run_report(results: RunResults, folder: Path) -> None:
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    if results.suite.tests:
        save_figure(_faults_sheet(results), folder / "figures" / "faults.png")
        save_figure(_confusions_sheet(results), folder / "figures" / "confusions.png")
    confirmed = {row for pair in results.audit["suite"]["confusions"] for row in pair["tests"]}
    flags = [row in confirmed for row in range(len(results.suite.files))]
    write_csv(folder / "audit.csv", {"file": results.suite.files, "confirmed": flags})
    if (wrong := results.target.get("already_wrong")) is not None:
        columns = {key: [image[key] for image in wrong] for key in ("image", "label", "predicted")}
        write_csv(folder / "already_wrong.csv", columns)
        copies = results.target["copies"]
        columns = {key: [copy[key] for copy in copies] for key in ("image", "same_as", "reason")}
        write_csv(folder / "copies.csv", columns)
    write_faults_page(results.target["name"], results.suite, folder)
    write_json(folder / "metrics.json", results.metrics())
    write_bytes(folder / "README.md", render("run.md.jinja", r=results, shown=CONFUSIONS))


def write_run_findings(results: RunResults, name: str, path: Path) -> None:
    """This subject's part of the first page, which lies one folder above its report."""
    write_bytes(path, render("run_summary.md.jinja", r=results, name=name))
