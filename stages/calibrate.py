"""Measure the radii of "distinct" and "natural", and check that the referee is fit to judge."""

from dataclasses import asdict

from fuzzgan.files import read_json, write_json
from fuzzgan.validity.distances import measure_radii
from fuzzgan.validity.health import judge_problems, score_judge
from fuzzgan.validity.settings import ValiditySettings
from stages.inputs import compute_for, load_data
from stages.judges import load_judge, reference_points
from stages.runner import Stage, run, warn


def main(stage: Stage) -> None:
    settings = stage.settings("validity", ValiditySettings)
    data, compute = load_data(stage), compute_for(stage)
    referee = load_judge(stage, "referee", compute)
    with compute.seeded():
        score = score_judge(referee, data.validation)
    test, training = referee.points(data.test.pixels), reference_points(stage, referee, data)
    target_accuracy = read_json(stage.result("train_target"))["validation_accuracy"]
    result = {
        "radii": asdict(measure_radii(test, training, settings)),
        "referee": asdict(score),
        "problems": warn(judge_problems("referee", score, target_accuracy, settings)),
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
