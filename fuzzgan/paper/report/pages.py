"""Putting the tables and pictures together as markdown pages."""

from pathlib import Path

from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.paper.report import (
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
from fuzzgan.paper.report.results import Results
from fuzzgan.report.browser import write_faults_page
from fuzzgan.report.sheets import CONFUSIONS, confusions_sheet, save_figure, suite_sheet
from fuzzgan.report.templating import render


def _render(template: str, results: Results, folder: str) -> bytes:
    return render(
        template,
        "fuzzgan.paper.report",
        r=results,
        folder=folder,
        claims=claims,
        setup=setup_tables,
        quality=quality_tables,
        neurons=neuron_tables,
        study=study_tables,
        repair=repair_tables,
        shown_confusions=CONFUSIONS,
    )


def write_report(results: Results, folder: Path) -> None:
    ours, columns = results.suites["refereed"], sheets.COLUMNS
    confusions = results.stages["error_rate"]["suites"]["refereed"]["confusions"]
    figures = {
        "suite-refereed": suite_sheet(ours, 7, columns),
        "suite-paper": suite_sheet(results.suites["paper"], 4, columns),
        "confusions": confusions_sheet(ours, confusions, columns - 2, "{} read as {}".format),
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
