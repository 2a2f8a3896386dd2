"""What the loop asks about an error: whether the image still shows its class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

from fuzzgan.data.images import Images
from fuzzgan.oracle.judge import Judge

# Float32 sums change a little with the batch size. A closer call might not pass again.
MIN_JUDGE_MARGIN = 1e-4


@dataclass(frozen=True)
class Opinion:
    """For each image. Distances between images are taken between their `points`."""

    passed: Tensor
    confidence: Tensor
    points: Tensor


class Oracle(ABC):
    """Two faults whose points are closer than `distinct_radius` are one."""

    distinct_radius: float = 0

    @abstractmethod
    def screen(self, errors: Images, starts: Tensor) -> Opinion:
        """The first opinion, of images made from these `starts`. What passes may guide a search."""

    def confirm(self, passed: Images, confidence: Tensor) -> tuple[Tensor, Tensor]:
        """The last word on what was passed with that `confidence`, and how sure it is, or NaN."""
        return torch.ones(len(passed), dtype=torch.bool), torch.full([len(passed)], torch.nan)


class Panel(Oracle):
    """The referee screens, and the auditor, if there is one, confirms."""

    def __init__(self, referee: Judge, radius: float, auditor: Judge | None = None) -> None:
        self.referee, self.distinct_radius, self.auditor = referee, radius, auditor

    def screen(self, errors: Images, starts: Tensor) -> Opinion:
        confidence, points = self.referee.examine(errors)
        return Opinion(confidence > self.referee.threshold, confidence, points)

    def confirm(self, passed: Images, confidence: Tensor) -> tuple[Tensor, Tensor]:
        if self.auditor is None:
            return super().confirm(passed, confidence)
        audited = self.auditor.confidence(passed)
        leads = audited - self.auditor.threshold, confidence - self.referee.threshold
        return torch.minimum(*leads) > MIN_JUDGE_MARGIN, audited
