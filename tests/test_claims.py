from types import SimpleNamespace

import pytest

from fuzzgan.report.claims import claims_table
from fuzzgan.report.published import PUBLISHED


def for_both(paper, refereed):
    return {"paper": paper, "refereed": refereed}


@pytest.fixture
def results(smoke):
    scores = {"errors": 0.5, "confirmed": 0.01, "distinct": 0.8, "sample": 100}
    gains = {"wider": {"processed": 0.8, "activations": 0.9}}
    return SimpleNamespace(
        published=PUBLISHED["mnist"],
        settings=smoke,
        budget="full",
        is_stand_in=False,
        problems=lambda _: [],
        quality=for_both(scores, scores | {"errors": 1, "confirmed": 1}),
        stages={"answers": {"method": "paper", "scores": {"accuracy": {"share": 0.9}}}},
        inception={name: {"score": 2} for name in ("real", "paper", "refereed")},
        enhancement={"gains": for_both(gains, gains)},
        wider_neurons="all 52",
        coverage=for_both(1.0, 0.5).get,
        mixed_gain=lambda model, _: (0, 0.4 if model == "paper" else 0.1),
    )


def verdicts(results):
    return [line.split("|")[-2].strip() for line in claims_table(results).splitlines()[2:]]


def test_each_claim_is_judged_by_the_papers_method(results):
    errors, realism = ["nearly", "", "**no**", ""], ["**no**", "nearly"]
    assert verdicts(results) == [*errors, *realism, "yes", "**no**", "yes", "yes", ""]


@pytest.mark.parametrize(("right", "said"), [(0.5, "yes"), (0.53, "nearly"), (0.1, "**no**")])
def test_raters_must_be_near_chance(results, right, said):
    results.stages["answers"]["scores"]["accuracy"]["share"] = right
    assert verdicts(results)[4] == said


def test_what_was_not_run_gets_no_verdict(results):
    results.stages["answers"]["method"], results.inception = "refereed", {}
    assert verdicts(results)[4:6] == ["not run", "not run"]


@pytest.mark.parametrize(
    "change", [{"is_stand_in": True}, {"budget": "smoke"}, {"problems": lambda _: ["Collapsed."]}]
)
def test_a_run_that_cannot_be_compared_gets_no_verdict(results, change):
    vars(results).update(change)
    assert set(verdicts(results)) == {"", "n/a"}
