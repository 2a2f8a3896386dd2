"""The paper's claims, each beside our two methods' figures, and whether it reproduced."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.report.markdown import NOT_RUN, NOTHING, gain, percent, percent_of, table
from fuzzgan.report.quality_tables import NOT_REPORTED
from fuzzgan.report.results import Results

NEARLY = 0.9


@dataclass(frozen=True)
class Claim:
    """`ours` is by method. The `goal` is the paper's figure on the same scale, if it has one."""

    title: str
    published: str
    ours: dict[str, str]
    goal: float | None = None
    reached: float | None = None


def _verdict(claim: Claim, goal: float) -> str:
    if (reached := claim.reached) is None:
        return claim.ours["paper"]  # It says why there is no figure.
    return "yes" if reached >= goal else "nearly" if reached >= NEARLY * goal else "**no**"


def _measured(
    title: str,
    goal: float | None,
    measure: Callable[[str], float | None],
    shown: Callable[[float | None], str] = percent,
    published: str = "",
) -> Claim:
    published = published or (NOT_REPORTED if goal is None else shown(goal))
    ours = {method: shown(measure(method)) for method in METHODS}
    return Claim(title, published, ours, goal, measure("paper"))


def _errors(results: Results) -> Iterator[Claim]:
    scores = results.quality
    goal = results.published.error_rate
    yield _measured("Errors, of all candidates (Table VI)", goal, lambda m: scores[m]["errors"])
    yield _measured("Confirmed faults, of all candidates", None, lambda m: scores[m]["confirmed"])
    yield _measured(
        "Confirmed faults, of errors",
        1,
        lambda m: scores[m]["confirmed"] / scores[m]["errors"] if scores[m]["errors"] else None,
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
    yield Claim(
        "People who tell real from generated (Table IV)",
        percent(paper.human_accuracy, 2),
        {method: percent(rated[method]) if method in rated else NOT_RUN for method in METHODS},
        _guessing(paper.human_accuracy),
        _guessing(rated["paper"]) if "paper" in rated else None,
    )
    scores = {name: found["score"] for name, found in results.inception.items()}
    shown = {name: f"{scores[name]:.2f}" if scores else NOT_RUN for name in ("real", *METHODS)}
    yield Claim(
        f"Inception score, against {shown['real']} for real images (Table V)",
        f"{paper.inception_generated:.2f} (real: {paper.inception_real:.2f})",
        shown,
        paper.inception_generated / paper.inception_real,
        scores["paper"] / scores["real"] if scores else None,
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
    title = f"Coverage with up to {results.settings.enhancement.suite_size:,} tests (Figure 4)"
    yield _measured(title, paper.coverage, results.coverage)


def _repair(results: Results) -> Iterator[Claim]:
    title, goal = "Relative gain from retraining (Figure 5)", results.published.retraining_gain
    yield _measured(title, goal, lambda m: results.mixed_gain(m, m)[1], gain)
    title = "The same gain for the control"
    yield _measured(title, None, lambda m: results.mixed_gain("control", m)[1], gain)


def claims_table(results: Results) -> str:
    comparable = not (results.is_stand_in or results.budget == "smoke" or results.problems("paper"))

    def row(claim: Claim) -> list[str]:
        said = _verdict(claim, claim.goal) if claim.goal and comparable else NOTHING
        ours = (claim.ours[method] for method in METHODS)
        return [claim.title, claim.published, *ours, said if claim.goal else ""]

    names = (f"`{m}`{' (not valid)' if results.problems(m) else ''}" for m in METHODS)
    claims = (claim for part in (_errors, _realism, _neurons, _repair) for claim in part(results))
    return table(["", "The paper", *names, "Reproduced"], map(row, claims))
