"""Running a search on real images for the comparison: each seed has the same turns."""

from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.settings import Count, Section, Share
from fuzzgan.data.images import Images
from fuzzgan.oracle.distances import NearDuplicates
from fuzzgan.oracle.oracle import Oracle
from fuzzgan.scoring.samples import Samples
from fuzzgan.searches.search import Search, Seeds


class SeedSettings(Section):
    tuning_share: Annotated[Share, Field(gt=0, le=0.5)]
    max_passes: Count


@dataclass(frozen=True)
class Pools:
    """Rows of the validation split, with none in common."""

    tuning: Tensor
    for_retraining: Tensor
    for_scoring: Tensor


def split_seeds(count: int, settings: SeedSettings) -> Pools:
    """Shuffled first, the same way for any seed: where classes take turns, so would the halves."""
    rows = torch.randperm(count, generator=torch.Generator().manual_seed(0))
    tuning = max(1, round(settings.tuning_share * count))
    return Pools(rows[:tuning], rows[tuning::2], rows[tuning + 1 :: 2])


class Unchanged(Search):
    seeds: Seeds

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        return self.seeds.on(starts)[0]


def faults_among(
    candidates: Images, starts: Tensor, target: Classifier, oracle: Oracle
) -> tuple[Images, Tensor]:
    """The errors that pass the oracle's screening, and their points."""
    wrong = target.predict(candidates.pixels) != candidates.labels
    opinion = oracle.screen(errors := candidates[wrong], starts[wrong])
    return errors[opinion.passed], opinion.points[opinion.passed]


def _one_each(search: Search, rows: Tensor) -> Images:
    return search.propose(rows, torch.zeros_like(rows))


def share_of_faults(search: Search, oracle: Oracle, rows: Tensor) -> float:
    return len(faults_among(_one_each(search, rows), rows, search.target, oracle)[0]) / len(rows)


def collect(search: Search, oracle: Oracle, pools: Pools, tests: int, max_passes: int) -> Samples:
    """One candidate for each seed. Further passes only fill the two sets of `tests` tests."""
    duplicates = NearDuplicates(oracle.distinct_radius)

    def from_pool(rows: Tensor) -> tuple[Images, Images]:
        found = (first := _one_each(search, rows))[:0]
        for attempt in range(max_passes):
            candidates = _one_each(search, rows) if attempt else first
            faults, points = faults_among(candidates, rows, search.target, oracle)
            found += (new := faults[duplicates.keep(points, limit=tests - len(found))])
            if len(found) == tests or not len(new):
                break
        return first, found

    (one, for_retraining), (other, for_scoring) = map(
        from_pool, (pools.for_retraining, pools.for_scoring)
    )
    return Samples((one + other).draw(len(one) + len(other)), for_retraining, for_scoring)
