"""The report on one target: what was found, how, and how far to trust it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from torch import Tensor

from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.core.spreadsheet import write_csv, write_records
from fuzzgan.report.browser import write_faults_page
from fuzzgan.report.sheets import CONFUSIONS, confusions_sheet, save_figure, suite_sheet
from fuzzgan.report.templating import render
from fuzzgan.suites.suite import Suite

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
    originals: Tensor | None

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


def write_run_report(results: RunResults, folder: Path) -> None:
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    suite, pairs, originals = results.suite, results.audit["suite"]["confusions"], results.originals
    if suite.tests:
        across = max(6, min(12, SHEET_PIXELS // suite.tests.pixels.shape[3]))
        faults = suite_sheet(suite, 6 if originals is None else 3, across, originals)
        save_figure(faults, folder / "figures" / "faults.png")
        save_figure(confusions_sheet(suite, pairs, across), folder / "figures" / "confusions.png")
    confirmed = {row for pair in pairs for row in pair["tests"]}
    flags = [row in confirmed for row in range(len(results.suite.files))]
    write_csv(folder / "audit.csv", {"file": results.suite.files, "confirmed": flags})
    if (wrong := results.target.get("already_wrong")) is not None:
        write_records(folder / "already_wrong.csv", wrong, ("image", "label", "predicted"))
        write_records(
            folder / "copies.csv", results.target["copies"], ("image", "same_as", "reason")
        )
    write_faults_page(
        results.target["name"], suite, folder, [] if originals is None else [*originals]
    )
    write_json(folder / "metrics.json", results.metrics())
    write_bytes(folder / "README.md", render("run.md.jinja", r=results, shown=CONFUSIONS))


def write_run_findings(results: RunResults, name: str, path: Path) -> None:
    """This subject's part of the first page, which lies one folder above its report."""
    write_bytes(path, render("run_summary.md.jinja", r=results, name=name))
