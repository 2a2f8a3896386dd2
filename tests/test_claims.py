import re
from types import SimpleNamespace

import pytest

from fuzzgan.paper.report.claims import claims_table, long_training
from fuzzgan.paper.report.published import PUBLISHED


def for_both(paper, refereed):
    return {"paper": paper, "refereed": refereed}


@pytest.fixture
def results(smoke):
    scores = {"errors": 0.5, "confirmed": 0.01, "distinct": 0.8, "sample": 100}
    gains = {"wider": {"processed": 0.8, "activations": 0.9}}
    growth = for_both({"curve": [0.5, 0.8, 1]}, {"curve": [0.5, 0.6]})
    growth["real"] = {"curve": [0.4, 0.7, 0.8, 0.8]}
    return SimpleNamespace(
        published=PUBLISHED["mnist"],
        settings=smoke,
        budget="full",
        is_stand_in=False,
        problems=lambda _: [],
        target={"test_accuracy": 0.99},
        quality=for_both(scores, scores | {"errors": 1, "confirmed": 1})
        | {"affine": {"errors": 0.6}},
        stages={"answers": {"method": "paper", "scores": {"accuracy": {"share": 0.9}}}},
        inception={name: {"score": 2} for name in ("real", "paper", "refereed")},
        enhancement={"gains": for_both(gains, gains), "growth": growth},
        wider_neurons="all 52",
        coverage=for_both(1.0, 0.5).get,
        mixed_gain=lambda model, _: (0, 0.4 if model == "paper" else 0.1),
    )


def verdicts(results):
    return [line.split("|")[-2].strip() for line in claims_table(results).splitlines()[2:]]


def test_each_claim_is_judged_by_the_papers_method(results):
    errors, realism = ["yes", "nearly", "**no**", "", "**no**", ""], ["**no**", "nearly"]
    assert verdicts(results) == [*errors, *realism, "yes", "**no**", "yes", "yes", "yes", ""]


@pytest.mark.parametrize(
    ("curve", "cells"),
    [
        ([0.5, 0.9], ["2", "yes"]),
        ([0, 0, 0.8], ["3", "**no**"]),
        ([0.7], ["not reached", "**no**"]),
    ],
)
def test_fewer_tests_means_fewer_than_real_images_need(results, curve, cells):
    results.enhancement["growth"]["paper"]["curve"] = curve
    (row,) = (line for line in claims_table(results).splitlines() if "Tests to cover" in line)
    assert "80.0%, against 3 real" in row
    assert [cell.strip() for cell in row.split("|")[3:6]] == ["not reached", *cells]


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ((0.5, 0.05), r"not cure.* 100 epochs, 10.0% .*80.0% of 100.* 3 epochs.* at epoch 50\."),
        ((0.5, 0.48), "training cures.* 96.0% of.* may still be rising"),
        ((0, 0), "not cure.* 0.0% of"),
    ],
)
def test_long_training_is_judged_by_its_last_epoch(results, last, said):
    scores = {1: (0.9, 0), 50: (0.2, 0.19), 100: last}
    results.epochs = {epoch: {"errors": e, "confirmed": c} for epoch, (e, c) in scores.items()}
    results.quality["paper"] |= results.epochs[100]
    assert re.search(said, long_training(results))


@pytest.mark.parametrize(("right", "said"), [(0.5, "yes"), (0.53, "nearly"), (0.1, "**no**")])
def test_raters_must_be_near_chance(results, right, said):
    results.stages["answers"]["scores"]["accuracy"]["share"] = right
    assert verdicts(results)[6] == said


def test_what_was_not_run_gets_no_verdict(results):
    results.stages["answers"]["method"], results.inception = "refereed", {}
    assert verdicts(results)[6:8] == ["not run", "not run"]


@pytest.mark.parametrize(
    "change", [{"is_stand_in": True}, {"budget": "smoke"}, {"problems": lambda _: ["Collapsed."]}]
)
def test_a_run_that_cannot_be_compared_gets_no_verdict(results, change):
    vars(results).update(change)
    assert set(verdicts(results)) == {"", "n/a"}
