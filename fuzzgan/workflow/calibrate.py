"""Measure the radii of "distinct" and "natural", and check that the referee is fit to judge."""

from dataclasses import asdict

from fuzzgan.errors import FuzzGANError, warn
from fuzzgan.files import write_json
from fuzzgan.validity.distances import measure_radii
from fuzzgan.validity.health import judge_problems, score_judge
from fuzzgan.validity.settings import ValiditySettings
from fuzzgan.workflow.inputs import compute_for, load_data
from fuzzgan.workflow.judges import is_supplied, load_judge, reference_points
from fuzzgan.workflow.stage import Stage


def calibrate_step(stage: Stage) -> None:
    settings = stage.settings("validity", ValiditySettings)
    data, compute = load_data(stage), compute_for(stage)
    referee = load_judge(stage, "referee", compute)
    with compute.seeded():
        score = score_judge(referee, data.validation)
    if stage.is_own and not score.passed:
        raise FuzzGANError(
            f"The referee is over {settings.confidence:.0%} sure of none of the held-out images, "
            "so it could confirm no fault. Use a larger --budget, more images or another --referee."
        )
    test, training = referee.points(data.test.pixels), reference_points(stage, referee, data)
    target_accuracy = stage.about_target()["validation_accuracy"]
    supplied = is_supplied(stage, "referee")
    result = {
        "radii": asdict(measure_radii(test, training, settings)),
        "referee": asdict(score),
        "problems": warn(judge_problems("referee", score, target_accuracy, settings, supplied)),
    }
    write_json(stage.result(stage.name), result)
