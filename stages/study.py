"""Write the blind study's page, and keep its key apart."""

from dataclasses import asdict

from fuzzgan.files import write_json
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.study.design import draw_study
from fuzzgan.study.settings import StudySettings
from fuzzgan.web.study import write_study_page
from fuzzgan.workflow.inputs import compute_for, load_data
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    settings, data = stage.settings("study", StudySettings), load_data(stage)
    method, count = settings.method, settings.images_per_class
    tests = load_suite(stage.suite(method)).tests
    with compute_for(stage).seeded():
        pixels, key = draw_study(stage.folder.name, method, data.classes, data.test, tests, count)
    write_json(stage.folder / "study.json", asdict(key))
    write_study_page(key.study, data.classes, pixels, stage.report / "study.html")


if __name__ == "__main__":
    run(main)
