"""Table IV: train a network to tell each suite's tests from real images."""

from fuzzgan.core.files import write_json
from fuzzgan.paper.inputs import BothSuites
from fuzzgan.paper.study.detector import DetectorSettings, detect, shifted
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
    real = real[target.predict(real.pixels) == real.labels]
    # The control's images are not among those that it is told apart from.
    size = min(len(suites["refereed"].tests), len(real) // 2)
    pairs = {name: (real, suite.tests) for name, suite in suites.items()}
    pairs["control"] = real[size:], shifted(real[:size], detector.shift_pixels)
    result = {name: detect(*pair, detector, compute.stream(name)) for name, pair in pairs.items()}
    write_json(out, result)


if __name__ == "__main__":
    run(main)
