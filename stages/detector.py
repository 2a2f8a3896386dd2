"""Table IV: train a network to tell each suite's tests from real images."""

from fuzzgan.files import write_json
from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.study.detector import detect
from fuzzgan.study.settings import DetectorSettings
from fuzzgan.workflow.inputs import compute_for, load_data, load_target
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    settings = stage.settings("detector", DetectorSettings)
    data, compute = load_data(stage), compute_for(stage)
    real = data.validation + data.test
    right = load_target(stage, compute).predict(real.pixels) == real.labels
    result = {
        method: detect(
            real[right],
            load_suite(stage.suite(method)).tests,
            real.pixels[~right],
            settings,
            compute.stream(method),
        )
        for method in METHODS
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
