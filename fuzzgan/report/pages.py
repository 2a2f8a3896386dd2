"""Putting the tables and pictures together as markdown pages."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from fuzzgan.files import atomic, write_bytes, write_json
from fuzzgan.report import (
    charts,
    headline,
    markdown,
    neuron_tables,
    quality_tables,
    repair_tables,
    setup_tables,
    sheets,
)
from fuzzgan.report.results import Results

DOTS_PER_INCH = 100


def _render(template: str, results: Results, folder: str) -> bytes:
    environment = Environment(
        loader=PackageLoader("fuzzgan.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "percent": markdown.percent,
        "points": markdown.points,
        "text": markdown.text,
        "names": markdown.names,
        "count": "{:,}".format,
    }
    page = environment.get_template(template).render(
        r=results,
        folder=folder,
        headline=headline,
        setup=setup_tables,
        quality=quality_tables,
        neurons=neuron_tables,
        repair=repair_tables,
        shown_confusions=sheets.CONFUSIONS,
    )
    return page.encode()


def write_report(results: Results, folder: Path) -> None:
    figures = {
        "suite-refereed": sheets.suite_sheet(results, "refereed", rows=7),
        "suite-paper": sheets.suite_sheet(results, "paper", rows=4),
        "confusions": sheets.confusion_sheet(results),
        "examples": sheets.examples_sheet(results),
        "methods": sheets.sources_sheet(results),
        "coverage": charts.coverage_chart(results),
        "retraining": charts.retraining_chart(results),
        "training": charts.training_chart(results),
    }
    for name, figure in figures.items():
        with atomic(folder / "figures" / f"{name}.png") as scratch:
            figure.savefig(scratch, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    write_bytes(folder / "README.md", _render("subject.md.jinja", results, folder=""))
    write_bytes(folder / "coverage.csv", headline.coverage_csv(results).encode())
    write_json(folder / "metrics.json", headline.metrics(results))


def write_findings(results: Results, path: Path) -> None:
    """This subject's part of the first page, which lies one folder above its report."""
    write_bytes(path, _render("summary.md.jinja", results, folder=f"{results.name}/"))
