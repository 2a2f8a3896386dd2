"""Write the report on one target."""

from pathlib import Path
from typing import Annotated, Any

from fuzzgan.data.images import SPLITS
from fuzzgan.oracle.training import JudgeSettings
from fuzzgan.report.browser import FAULTS_PAGE
from fuzzgan.report.run_page import RunResults, write_run_report
from fuzzgan.steps.found import Audited, TheSuite
from fuzzgan.steps.inputs import About, Data, starts_from_real, supplied
from fuzzgan.steps.job import BudgetName, Load, Out
from fuzzgan.steps.judges import Calibration

REPORT_FILES = (
    *("README.md", FAULTS_PAGE, "figures", "metrics.json"),
    *("audit.csv", "already_wrong.csv", "copies.csv"),
)


def _judge_title(settings: JudgeSettings, theirs: dict[str, Any]) -> str:
    if theirs:
        return f"yours, {theirs['model']}"
    backbone = settings.backbone
    return f"{backbone.model}, fine-tuned" if backbone else "a small CNN, from random weights"


def _results(
    referee: JudgeSettings,
    auditor: JudgeSettings,
    budget: BudgetName,
    about: About,
    calibration: Calibration,
    audit: Audited,
    suite: TheSuite,
    data: Data,
) -> RunResults:
    originals, judges = None, {"referee": referee, "auditor": auditor}
    if starts_from_real(about):
        row = {name: number for number, name in enumerate(data.names["validation"])}
        originals = data.validation.pixels[[row[source] for source in suite.sources]]
    return RunResults(
        budget=budget,
        target=about,
        images={split: len(getattr(data, split)) for split in SPLITS},
        judges={name: _judge_title(each, supplied(about, name)) for name, each in judges.items()},
        calibration=calibration,
        audit=audit,
        suite=suite,
        originals=originals,
    )


TheResults = Annotated[RunResults, Load(_results)]
ReportOut = Annotated[Path, Out("", under="report", holds=REPORT_FILES)]


def report(results: TheResults, folder: ReportOut) -> None:
    write_run_report(results, folder)
