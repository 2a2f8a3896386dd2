"""What a model gets wrong that no repair has seen, and whether two models differ in that."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Literal

import torch
from torch import Tensor, nn
from tqdm import tqdm

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute
from fuzzgan.core.shares import wilson_interval
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.data.images import Images
from fuzzgan.domains.conditions import Move
from fuzzgan.oracle.originals import BoundsAlone
from fuzzgan.repair.corruptions import KINDS, corrupted
from fuzzgan.repair.settings import MendSettings
from fuzzgan.scoring.verdicts import UNSEEN_VARIANCE
from fuzzgan.searches.conditions.queries import Queries
from fuzzgan.searches.conditions.search import ConditionSearch, SearchSettings
from fuzzgan.searches.search import Seeds

Gain = Literal["better", "worse", "no measurable gain"]


@dataclass(frozen=True)
class Errors:
    """A `share` of errors among so many `images`, with its 95% interval."""

    share: float
    interval: list[float]
    images: int


@dataclass(frozen=True)
class Measure:
    """`interval` is for the repaired model's share of errors less the control's."""

    before: Errors
    control: Errors
    after: Errors
    interval: list[float]
    verdict: Gain


@dataclass(frozen=True)
class Unseen:
    """On test images. `search` counts those that a model gets right and a new search breaks."""

    clean: Measure
    search: Measure
    corruptions: Measure


def errors(failed: Tensor) -> Errors:
    """`failed` is each image's share of errors, or NaN where it was not asked."""
    if not (images := int(failed.isfinite().sum())):
        return Errors(1, [0, 1], 0)
    mean = failed.double().nanmean().item()
    return Errors(mean, wilson_interval(mean, images), images)


def measure_of(before: Tensor, control: Tensor, after: Tensor) -> Measure:
    """Models fail on the same images, so the difference is taken image by image."""
    theirs, ours = errors(control), errors(after)
    pulls = (
        (failed - each.share).nan_to_num() / max(each.images, 1)
        for failed, each in ((after, ours), (control, theirs))
    )
    variance = (next(pulls) - next(pulls)).square().sum().item()
    variance += UNSEEN_VARIANCE / max(min(ours.images, theirs.images), 1) ** 2
    reach = NormalDist().inv_cdf(0.975) * variance**0.5
    low, high = (min(max(ours.share - theirs.share + end, -1), 1) for end in (-reach, reach))
    verdict: Gain = "better" if high < 0 else "worse" if low > 0 else "no measurable gain"
    return Measure(errors(before), theirs, ours, [low, high], verdict)


@dataclass(frozen=True)
class Examiner:
    """Every model gets the same images, corruptions and budget of queries."""

    test: Images
    moves: Sequence[Move]
    search: SearchSettings
    settings: MendSettings
    compute: Compute

    def _sample(self, count: int) -> Tensor:
        with self.compute.stream("sample").seeded():
            return torch.randperm(len(self.test))[:count]

    @cached_property
    def _corrupted(self) -> tuple[Tensor, list[Tensor]]:
        images = self.test[self._sample(self.settings.corrupted_images)]
        with self.compute.stream("corruptions").seeded():
            return images.labels, [corrupted(images.pixels, kind) for kind in KINDS]

    def _broken(self, name: str, model: WhiteBox, right: Tensor) -> Tensor:
        """From scratch. The bounds alone keep the class, which holds for all models alike."""
        rows = self._sample(self.settings.searched_images)
        journal = self.compute.part(f"search-{model.fingerprint()[:12]}").checkpoint
        queries = Queries(model, model.for_training(self.compute), self.test, self.moves, journal)
        search = ConditionSearch(
            queries,
            Seeds(self.test, rows := rows[right[rows]]),
            NeuronCoverage(model.layer_sizes, 1),
            BoundsAlone().can_judge,
            self.search.model_copy(update={"minutes": None}),
            self.compute.seed,
            sys.maxsize,
        )
        with tqdm(None, f"search of {name}", search.budget, unit=" queries", mininterval=1) as bar:
            queries.on_answers = lambda answers: bar.update(min(answers, search.budget - bar.n))
            while len(search.starts(len(rows))):
                pass
        broken = torch.full([len(self.test)], torch.nan).index_fill(0, rows, 0)
        return broken.index_fill(0, torch.tensor(list(search.changes), dtype=torch.long), 1)

    @torch.no_grad()
    def failures(self, name: str, network: nn.Module) -> list[Tensor]:
        """By image, for each measure of `Unseen`."""
        _, channels, height, width = self.test.pixels.shape
        model = WhiteBox(network, ["logits"], (channels, height, width))
        right, (labels, kinds) = (
            model.predict(self.test.pixels) == self.test.labels,
            self._corrupted,
        )
        wrong = [model.predict(each) != labels for each in tqdm(kinds, f"corruptions of {name}")]
        return [
            (~right).float(),
            self._broken(name, model, right),
            torch.stack(wrong).float().mean(0),
        ]

    def compare(self, before: nn.Module, control: nn.Module, after: nn.Module) -> Unseen:
        first, second = self.failures("the original", before), self.failures("the control", control)
        third = first if after is before else self.failures("the repair", after)
        return Unseen(*map(measure_of, first, second, third))
