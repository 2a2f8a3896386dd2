"""Table IV: train a network to tell each suite's tests from real images."""

from fuzzgan.core.files import write_json
from fuzzgan.paper.inputs import BothSuites
from fuzzgan.paper.study.detector import DetectorSettings, detect
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Result
from fuzzgan.steps.machine import Computing
from fuzzgan.steps.models import Target
from stages.runner import run


def main(
    detector: DetectorSettings,
    data: Data,
    target: Target,
    suites: BothSuites,
    compute: Computing,
    out: Result,
) -> None:
    real = data.validation + data.test
    right = target.predict(real.pixels) == real.labels
    result = {
        name: detect(real[right], suite.tests, real.pixels[~right], detector, compute.stream(name))
        for name, suite in suites.items()
    }
    write_json(out, result)


if __name__ == "__main__":
    run(main)
