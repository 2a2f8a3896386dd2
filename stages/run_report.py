"""Write the report on one of the subjects under `own`."""

from fuzzgan.report.run_page import write_run_findings, write_run_report
from fuzzgan.steps.report import ReportOut, TheResults
from stages.runner import FindingsOut, JobName, run


def main(name: JobName, results: TheResults, folder: ReportOut, findings: FindingsOut) -> None:
    write_run_report(results, folder)
    write_run_findings(results, name, findings)


if __name__ == "__main__":
    run(main)
