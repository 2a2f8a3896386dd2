"""What became of each test of a suite under another model."""

from dataclasses import dataclass

from torch import Tensor

from fuzzgan.suites.suite import Suite


@dataclass(frozen=True)
class Outcome:
    """`before` is the answer of the model that the suite was made for."""

    file: str
    label: str
    before: str
    predicted: str
    cause: str = ""

    @property
    def mistake(self) -> str:
        return f"{self.label} was read as {self.predicted}{self.cause and f' under {self.cause}'}"


@dataclass(frozen=True)
class Replay:
    """`passed` is false below `min_accuracy`, and for the suite's own model with other input.

    The files `left_out` were marked as wrongly labelled, and count in nothing else. `problems`
    are the suite's failed checks. Tests are `resampled` for a model of another size.
    """

    tests: int
    accuracy: float
    min_accuracy: float | None
    passed: bool
    same_model: bool
    mean: list[float]
    std: list[float]
    fixed: list[Outcome]
    failing: list[Outcome]
    left_out: list[str]
    resampled: bool
    problems: list[str]
    notes: list[str]
    device: str


def outcomes(suite: Suite, predicted: Tensor, classes: list[str]) -> tuple[list[Outcome], ...]:
    """The fixed tests and the failing ones. `classes` name the model's outputs."""
    names = suite.summary["classes"]
    answers = (each.tolist() for each in (suite.tests.labels, suite.predicted, predicted))
    rows = zip(suite.files, suite.manifest["cause"], *answers, strict=True)
    every = [Outcome(file, names[a], names[b], classes[c], why) for file, why, a, b, c in rows]
    return tuple([o for o in every if (o.label == o.predicted) == fixed] for fixed in (True, False))
