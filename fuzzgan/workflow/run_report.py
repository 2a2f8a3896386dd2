"""Write the report on one target."""

from fuzzgan.data.own_store import image_names
from fuzzgan.files import read_json
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.report.run_page import RunResults, write_run_report
from fuzzgan.training.settings import JudgeSettings
from fuzzgan.workflow.inputs import load_data
from fuzzgan.workflow.judges import is_supplied
from fuzzgan.workflow.stage import Stage


def _judge_title(stage: Stage, name: str) -> str:
    if is_supplied(stage, name):
        return f"yours, {stage.about_target()['models'][name]['model']}"
    backbone = stage.settings(name, JudgeSettings).backbone
    return f"{backbone.model}, fine-tuned" if backbone else "a small CNN, from random weights"


def run_results(stage: Stage) -> RunResults:
    suite, data, originals = load_suite(stage.suite("refereed")), load_data(stage), []
    if stage.starts_from_real():
        names = image_names(stage.data_folder, read_json(stage.manifest), "validation")
        row = {name: number for number, name in enumerate(names)}
        originals = [data.validation.pixels[row[source]] for source in suite.sources]
    return RunResults(
        budget=stage.budget,
        target=stage.about_target(),
        images={split: len(getattr(data, split)) for split in ("train", "validation", "test")},
        judges={name: _judge_title(stage, name) for name in ("referee", "auditor")},
        calibration=read_json(stage.result("calibrate")),
        audit=read_json(stage.result("audit")),
        suite=suite,
        originals=originals,
    )


def run_report_step(stage: Stage) -> None:
    write_run_report(run_results(stage), stage.report)
