"""Write the blind study's page, and keep its key apart."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_json
from fuzzgan.paper.inputs import BothSuites
from fuzzgan.paper.study.design import StudySettings, draw_study
from fuzzgan.paper.study.page import write_study_page
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Out
from fuzzgan.steps.machine import Computing
from stages.runner import JobName, run


def main(
    name: JobName,
    study: StudySettings,
    data: Data,
    suites: BothSuites,
    compute: Computing,
    out: Annotated[Path, Out("study.json")],
    page: Annotated[Path, Out("study.html", under="report")],
) -> None:
    tests, count = suites[study.method].tests, study.images_per_class
    with compute.seeded():
        pixels, key = draw_study(name, study.method, data.classes, data.test, tests, count)
    write_json(out, asdict(key))
    write_study_page(key.study, data.classes, pixels, page)


if __name__ == "__main__":
    run(main)
