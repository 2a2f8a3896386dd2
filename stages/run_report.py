"""Write the report on one of the subjects under `own`."""

from fuzzgan.report.diagnosis_page import write_diagnosis_findings
from fuzzgan.report.run_page import write_run_findings, write_run_report
from fuzzgan.steps.conditions_oracle import ThePool
from fuzzgan.steps.conditions_report import TheDiagnosis, diagnose
from fuzzgan.steps.report import ReportOut, TheResults
from stages.runner import FindingsOut, JobName, run


def main(name: JobName, results: TheResults, folder: ReportOut, findings: FindingsOut) -> None:
    write_run_report(results, folder)
    write_run_findings(results, name, findings)


def by_conditions(
    name: JobName, found: TheDiagnosis, pool: ThePool, folder: ReportOut, findings: FindingsOut
) -> None:
    diagnose(found, pool, folder)
    write_diagnosis_findings(found, name, findings)


if __name__ == "__main__":
    run(main, conditions=by_conditions)
