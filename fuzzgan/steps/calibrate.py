"""Measure the radii of "distinct" and "natural", and check that the referee is fit to judge."""

from dataclasses import asdict

from fuzzgan.core.errors import FuzzGANError, warn
from fuzzgan.core.files import write_json
from fuzzgan.oracle.distances import ValiditySettings, measure_radii
from fuzzgan.oracle.health import judge_problems, score_judge
from fuzzgan.steps.inputs import About, Data, supplied
from fuzzgan.steps.job import Result
from fuzzgan.steps.judges import References, TheReferee
from fuzzgan.steps.machine import Computing


def calibrate(
    validity: ValiditySettings,
    referee: TheReferee,
    references: References,
    about: About,
    data: Data,
    compute: Computing,
    out: Result,
) -> None:
    with compute.seeded():
        score = score_judge(referee, data.validation)
    # The paper's experiments go on, so that their report can say what is wrong.
    if supplied(about, "target") and not score.passed:
        raise FuzzGANError(
            f"The referee is over {validity.confidence:.0%} sure of none of the held-out images, "
            "so it could confirm no fault. Use a larger --budget, more images or another --referee."
        )
    accuracy, is_users = about["validation_accuracy"], bool(supplied(about, "referee"))
    result = {
        "radii": asdict(measure_radii(referee.points(data.test.pixels), references, validity)),
        "referee": asdict(score),
        "problems": warn(judge_problems("referee", score, accuracy, validity, is_users)),
    }
    write_json(out, result)
