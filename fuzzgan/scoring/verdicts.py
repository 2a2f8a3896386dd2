"""Whether a new model is better or worse than an old one, from answers on the same images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from fuzzgan.core.settings import Count, CountOrZero, Positive, Section, Share

Verdict = Literal["better", "worse", "no different"]
# As if one more photo had gone each way, so that agreement on a few is not taken for certainty.
UNSEEN_VARIANCE = 2


class CompareSettings(Section):
    sample_per_photo: Positive
    min_sample: Count
    max_sample: Count
    alpha: Annotated[float, Field(gt=0, lt=1)]
    margin: Share
    part_margin: Share
    min_class_photos: Count
    queries_per_photo: Positive
    halvings: CountOrZero
    tries_after_doubt: CountOrZero

    def sample_size(self, photos: int) -> int:
        return min(max(round(self.sample_per_photo * photos), self.min_sample), self.max_sample)


@dataclass(frozen=True)
class Difference:
    """Each model's accuracy on some `images`, and an `interval` for the new less the old."""

    name: str
    images: int
    old: float
    new: float
    interval: tuple[float, float]
    verdict: Verdict

    @property
    def is_alarm(self) -> bool:
        return self.verdict != "no different"


@dataclass(frozen=True)
class Verdicts:
    overall: Difference
    conditions: list[Difference]
    classes: list[Difference]

    @property
    def parts(self) -> list[Difference]:
        return [self.overall, *self.conditions, *self.classes]

    @property
    def is_worse(self) -> bool:
        """Overall, or in some part without being better overall."""
        return (
            any(part.verdict == "worse" for part in self.parts) and self.overall.verdict != "better"
        )


def _difference(
    name: str,
    photos: NDArray[Any],
    old: NDArray[Any],
    new: NDArray[Any],
    alpha: float,
    margin: float = 0,
) -> Difference:
    """A photo's images fail together, so each photo is one observation.

    If the models are alike, its net gain is as likely to have the other sign.
    """
    gains, count = np.bincount(photos, new.astype(int) - old), max(len(photos), 1)
    reach = NormalDist().inv_cdf(1 - alpha / 2) * np.sqrt((gains**2).sum() + UNSEEN_VARIANCE)
    low, high = (float(np.clip((gains.sum() + end) / count, -1, 1)) for end in (-reach, reach))
    verdict: Verdict = "better" if low > margin else "worse" if high < -margin else "no different"
    accuracies = (float(right.sum() / count) for right in (old, new))
    return Difference(name, len(photos), next(accuracies), next(accuracies), (low, high), verdict)


def judge_sample(
    sample: NDArray[Any],
    labels: NDArray[Any],
    conditions: Mapping[int, str],
    classes: Sequence[str],
    settings: CompareSettings,
) -> Verdicts:
    """A row of `sample` has a photo, a move, and the old and new answers. `labels` are by photo.

    Half of `alpha` goes to the overall verdict, and the others share the rest. No two models are
    exactly as good, so an interval must also clear a margin.
    """
    photos, moves, old, new = sample.reshape(-1, 4).T
    truth, named = labels[photos], np.array([conditions[move] for move in moves.tolist()], object)
    present = [name for name in dict.fromkeys(conditions.values()) if name in named]
    sizes = np.bincount(labels[np.unique(photos)])
    large = np.flatnonzero(sizes >= settings.min_class_photos).tolist()
    alpha = settings.alpha / 2 / max(len(present) + len(large), 1)

    def among(name: str, rows: NDArray[Any], *limits: float) -> Difference:
        return _difference(name, photos[rows], (old == truth)[rows], (new == truth)[rows], *limits)

    def of_class(label: int) -> Difference:
        """A shift that wins as many of other classes as it loses of this one is no change."""
        own = among(classes[label], truth == label, alpha, settings.part_margin)
        told_apart = ((answers == label) == (truth == label) for answers in (old, new))
        both_ways = _difference("", photos, next(told_apart), next(told_apart), 2 * settings.alpha)
        return own if own.verdict == both_ways.verdict else replace(own, verdict="no different")

    return Verdicts(
        among("overall", np.ones(len(photos), bool), settings.alpha / 2, settings.margin),
        [among(name, named == name, alpha, settings.part_margin) for name in present],
        list(map(of_class, large)),
    )
