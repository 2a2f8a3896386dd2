"""Putting the tables and pictures together as markdown pages."""

from pathlib import Path

from fuzzgan.files import write_bytes, write_json
from fuzzgan.report import (
    charts,
    claims,
    headline,
    neuron_tables,
    quality_tables,
    repair_tables,
    setup_tables,
    sheets,
    study_tables,
)
from fuzzgan.report.drawing import save_figure
from fuzzgan.report.results import Results
from fuzzgan.report.templating import render
from fuzzgan.web.faults import write_faults_page


def _render(template: str, results: Results, folder: str) -> bytes:
    return render(
        template,
        r=results,
        folder=folder,
        claims=claims,
        setup=setup_tables,
        quality=quality_tables,
        neurons=neuron_tables,
        study=study_tables,
        repair=repair_tables,
        shown_confusions=sheets.CONFUSIONS,
    )


def write_report(results: Results, folder: Path) -> None:
    figures = {
        "suite-refereed": sheets.suite_sheet(results, "refereed", rows=7),
        "suite-paper": sheets.suite_sheet(results, "paper", rows=4),
        "confusions": sheets.confusion_sheet(results),
        "examples": sheets.examples_sheet(results),
        "methods": sheets.sources_sheet(results),
        "snapshots": sheets.snapshots_sheet(results),
        "epochs": charts.epochs_chart(results),
        "coverage": charts.coverage_chart(results),
        "retraining": charts.retraining_chart(results),
        "training": charts.training_chart(results),
    }
    for name, figure in figures.items():
        save_figure(figure, folder / "figures" / f"{name}.png")
    write_faults_page(results.target["name"], results.suites["refereed"], folder)
    write_bytes(folder / "README.md", _render("subject.md.jinja", results, folder=""))
    write_bytes(folder / "coverage.csv", headline.coverage_csv(results).encode())
    write_json(folder / "metrics.json", headline.metrics(results))


def write_findings(results: Results, path: Path) -> None:
    """This subject's part of the first page, which lies one folder above its report."""
    write_bytes(path, _render("summary.md.jinja", results, folder=f"{results.name}/"))
