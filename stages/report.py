"""Write one subject's report: its page, figures, metrics and plot."""

from pathlib import Path
from typing import Annotated, Any

from fuzzgan.core.files import read_json
from fuzzgan.paper.inputs import AllSources, BothSuites, SnapshotsFile
from fuzzgan.paper.params import check_params
from fuzzgan.paper.report.pages import write_findings, write_report
from fuzzgan.paper.report.published import PUBLISHED
from fuzzgan.paper.report.results import Results
from fuzzgan.report.browser import FAULTS_PAGE
from fuzzgan.scoring.samples import load_sets
from fuzzgan.steps.job import BudgetName, File, Given, Json, Out, Seed, Subject
from stages.runner import FindingsOut, JobName, run

FILES = ("README.md", FAULTS_PAGE, "figures", "metrics.json", "coverage.csv")


def main(
    name: JobName,
    subject: Subject,
    budget: BudgetName,
    seed: Seed,
    params: Annotated[dict[str, Any], Given(lambda job: job.params, ("{subject}",))],
    manifest: Annotated[dict[str, Any], Json("data.json")],
    stages: Annotated[Path, File("results")],
    suites: BothSuites,
    sources: AllSources,
    snapshots: SnapshotsFile,
    folder: Annotated[Path, Out("", under="report", holds=FILES)],
    findings: FindingsOut,
) -> None:
    results = Results(
        name=name,
        budget=budget,
        seed=seed,
        settings=check_params(params)[subject],
        published=PUBLISHED[subject],
        stages={p.stem: read_json(p) for p in stages.glob("*.json")} | {"prepare": manifest},
        suites=suites,
        samples=sources,
        snapshots={int(epoch): drawn for epoch, drawn in load_sets(snapshots).items()},
    )
    write_report(results, folder)
    write_findings(results, findings)


if __name__ == "__main__":
    run(main)
