"""Write the report of a search by conditions."""

from typing import Annotated, Any

from fuzzgan.report.diagnosis_page import write_diagnosis
from fuzzgan.scoring.diagnosis import Diagnosis
from fuzzgan.steps.conditions_oracle import ThePool
from fuzzgan.steps.found import TheSuite
from fuzzgan.steps.inputs import About
from fuzzgan.steps.job import Json, Load
from fuzzgan.steps.judges import Calibration
from fuzzgan.steps.report import ReportOut


def _diagnosis(
    facts: Annotated[dict[str, Any], Json("results/conditions.json")],
    suite: TheSuite,
    pool: ThePool,
    about: About,
    judge: Calibration,
) -> Diagnosis:
    return Diagnosis(facts, suite, pool.images, about, judge)


TheDiagnosis = Annotated[Diagnosis, Load(_diagnosis)]


def diagnose(found: TheDiagnosis, pool: ThePool, folder: ReportOut) -> None:
    write_diagnosis(found, pool.names, folder)
