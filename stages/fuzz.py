"""Run Algorithm 1 to make a suite, and draw unfiltered candidates for the measures."""

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.evaluation.settings import SampleSettings
from fuzzgan.files import read_json
from fuzzgan.fuzzing.loop import fuzz
from fuzzgan.fuzzing.samples import Samples, halve, save_samples
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.fuzzing.suite import save_suite
from fuzzgan.validity.health import collapse_problems
from fuzzgan.validity.settings import ValiditySettings
from stages.inputs import compute_for, load_data, load_target
from stages.judges import load_judge, load_radii
from stages.methods import load_method
from stages.runner import Stage, run, warn


def main(stage: Stage) -> None:
    name, sizes = stage.variant, stage.settings("samples", SampleSettings)
    threshold = stage.settings("coverage", CoverageSettings).threshold
    data, compute, radius = load_data(stage), compute_for(stage), load_radii(stage).distinct
    target, referee = load_target(stage, compute), load_judge(stage, "referee", compute)
    method = load_method(stage, name, target, compute)
    with compute.seeded():
        candidates = method.candidates(method.random_neurons(sizes.candidates))
        findings = fuzz(method, referee, radius, threshold, stage.settings("fuzz", FuzzSettings))
        samples = Samples(candidates, *halve(findings.tests, sizes.tests))
    validity = stage.settings("validity", ValiditySettings)
    drawn, real = (
        referee.points(each.pixels[: validity.sample]) for each in (candidates, data.validation)
    )
    collapse = collapse_problems(name, drawn, real, radius, validity)
    problems = warn(read_json(stage.result("calibrate"))["problems"] + collapse)
    about = {
        "method": name,
        "seed": stage.general.seed,
        "threshold": threshold,
        "problems": problems,
    }
    save_suite(stage.suite(name), findings, target, data.classes, about)
    save_samples(samples, stage.samples("ours", name))


if __name__ == "__main__":
    run(main)
