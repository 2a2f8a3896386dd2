"""Write the report on one of the subjects under `own`."""

from fuzzgan.report.run_page import write_run_findings, write_run_report
from fuzzgan.workflow.run_report import run_results
from fuzzgan.workflow.stage import Stage
from stages.runner import FINDINGS, run


def main(stage: Stage) -> None:
    write_run_report(results := run_results(stage), stage.report)
    write_run_findings(results, stage.folder.name, FINDINGS / f"{stage.folder.name}.md")


if __name__ == "__main__":
    run(main)
