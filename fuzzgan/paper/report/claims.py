"""The paper's claims, each beside our two methods' figures, and whether it reproduced."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.quality_tables import NOT_REPORTED
from fuzzgan.paper.report.results import Results
from fuzzgan.report.markdown import NOT_RUN, NOTHING, gain, percent, percent_of, table

NEARLY = 0.9
YES, NO = "yes", "**no**"


@dataclass(frozen=True)
class Claim:
    """`ours` is by method. A row that the paper says nothing about has no verdict."""

    title: str
    published: str
    ours: dict[str, str]
    verdict: str = ""


def _verdict(reached: float | None, goal: float, missing: str = NOTHING) -> str:
    if reached is None:
        return missing
    return YES if reached >= goal else "nearly" if reached >= NEARLY * goal else NO


def _measured(
    title: str,
    goal: float | None,
    measure: Callable[[str], float | None],
    shown: Callable[[float | None], str] = percent,
    published: str = "",
) -> Claim:
    ours = {method: shown(measure(method)) for method in METHODS}
    if goal is None:
        return Claim(title, NOT_REPORTED, ours)
    return Claim(title, published or shown(goal), ours, _verdict(measure("paper"), goal))


def _confirmed_of_errors(scores: Any) -> float | None:
    return scores["confirmed"] / scores["errors"] if scores["errors"] else None


def _errors(results: Results) -> Iterator[Claim]:
    scores, paper = results.quality, results.published
    accuracy = results.target["test_accuracy"]
    yield _measured("Target's accuracy (Table I)", paper.accuracy, lambda _: accuracy)
    errors = {method: scores[method]["errors"] for method in METHODS}
    yield _measured("Errors, of all candidates (Table VI)", paper.error_rate, errors.get)
    # The claim is about waste. DeepHunter-style hides its own, in several tries a candidate.
    mutated = scores["affine"]["errors"]
    yield Claim(
        f"The same, against {percent(mutated)} for random affine mutation (Section VI)",
        "more",
        {method: percent(errors[method]) for method in METHODS},
        YES if errors["paper"] > mutated else NO,
    )
    yield _measured("Confirmed faults, of all candidates", None, lambda m: scores[m]["confirmed"])
    yield _measured(
        "Confirmed faults, of errors",
        1,
        lambda m: _confirmed_of_errors(scores[m]),
        published="all, assumed",
    )
    distinct = {m: percent_of(scores[m]["distinct"], scores[m]["sample"]) for m in METHODS}
    yield Claim("Distinct, of confirmed faults", NOT_REPORTED, distinct)


def _guessing(accuracy: float) -> float:
    """1 for raters at chance, and 0 for those who are always right or always wrong."""
    return 1 - abs(2 * accuracy - 1)


def _realism(results: Results) -> Iterator[Claim]:
    paper, people = results.published, results.stages["answers"]
    rated = {people["method"]: people["scores"]["accuracy"]["share"]} if people["scores"] else {}
    guessing = _guessing(rated["paper"]) if "paper" in rated else None
    yield Claim(
        "People who tell real from generated (Table IV)",
        percent(paper.human_accuracy, 2),
        {method: percent(rated[method]) if method in rated else NOT_RUN for method in METHODS},
        _verdict(guessing, _guessing(paper.human_accuracy), NOT_RUN),
    )
    scores = {name: found["score"] for name, found in results.inception.items()}
    shown = {name: f"{scores[name]:.2f}" if scores else NOT_RUN for name in ("real", *METHODS)}
    of_real = scores["paper"] / scores["real"] if scores else None
    yield Claim(
        f"Inception score, against {shown['real']} for real images (Table V)",
        f"{paper.inception_generated:.2f} (real: {paper.inception_real:.2f})",
        shown,
        _verdict(of_real, paper.inception_generated / paper.inception_real, NOT_RUN),
    )


def _neurons(results: Results) -> Iterator[Claim]:
    paper, gains = results.published, results.enhancement["gains"]
    for title, goal, measure in (
        (
            f"Output of the neuron aimed at, over {results.wider_neurons} (Table VIII)",
            paper.output_gain,
            lambda m: gains[m]["wider"]["processed"],
        ),
        ("Its activations", paper.activation_gain, lambda m: gains[m]["wider"]["activations"]),
    ):
        yield _measured(title, goal, measure, gain, f"{gain(goal)} (over {paper.sampled_neurons})")


def _coverage(results: Results) -> Iterator[Claim]:
    title = f"Coverage with up to {results.settings.enhancement.suite_size:,} tests (Figure 4)"
    yield _measured(title, results.published.coverage, results.coverage)
    growth = results.enhancement["growth"]
    level = growth["real"]["curve"][-1]

    def needed(name: str) -> int | None:
        curve = enumerate(growth[name]["curve"], 1)
        return next((tests for tests, covered in curve if covered >= level), None)

    ours, real = needed("paper"), needed("real")
    yield Claim(
        f"Tests to cover {percent(level)}, against {real:,} real images (Figure 4)",
        "fewer",
        {method: f"{n:,}" if (n := needed(method)) else "not reached" for method in METHODS},
        YES if ours and real and ours < real else NO,
    )


def _repair(results: Results) -> Iterator[Claim]:
    title, goal = "Relative gain from retraining (Figure 5)", results.published.retraining_gain
    yield _measured(title, goal, lambda m: results.mixed_gain(m, m)[1], gain)
    title = "The same gain for the control"
    yield _measured(title, None, lambda m: results.mixed_gain("control", m)[1], gain)


def is_comparable(results: Results) -> bool:
    return not (results.is_stand_in or results.budget == "smoke" or results.problems("paper"))


def long_training(results: Results) -> str:
    """Whether `paper`'s errors end up as faults, by the rule of the claim that all of them are."""
    final = results.quality["paper"]
    confirmed = _confirmed_of_errors(final) or 0
    shares = {epoch: _confirmed_of_errors(scores) or 0 for epoch, scores in results.epochs.items()}
    last, best = max(shares), max(shares, key=shares.__getitem__)
    cures = "does not cure" if _verdict(confirmed, 1) == NO else "cures"
    peak = "at the last, so it may still be rising" if best == last else f"at epoch {best:,}"
    return (
        f"**Long training {cures} the paper's loss.** After {last:,} epochs, "
        f"{percent(confirmed)} of its errors are confirmed faults "
        f"(distinct: {percent_of(final['distinct'], final['sample'])}). "
        f"Of the {len(shares)} epochs scored, that share is highest {peak}."
    )


def claims_table(results: Results) -> str:
    def row(claim: Claim) -> list[str]:
        said = claim.verdict if is_comparable(results) or not claim.verdict else NOTHING
        return [claim.title, claim.published, *(claim.ours[method] for method in METHODS), said]

    names = (f"`{m}`{' (not valid)' if results.problems(m) else ''}" for m in METHODS)
    parts = (_errors, _realism, _neurons, _coverage, _repair)
    claims = (claim for part in parts for claim in part(results))
    return table(["", "The paper", *names, "Reproduced"], map(row, claims))
