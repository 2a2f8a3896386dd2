"""Running a method that starts from real images, under the filters of a `refereed` suite."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from fuzzgan.baselines.settings import SeedSettings
from fuzzgan.compute import in_batches
from fuzzgan.data.images import Images, to_pixels
from fuzzgan.fuzzing.samples import Samples
from fuzzgan.target.model import Target
from fuzzgan.validity.distances import NearDuplicates
from fuzzgan.validity.judge import Judge

# (seeds, labels) to images.
Mutation = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Seeds:
    tuning: Images
    for_retraining: Images
    for_scoring: Images


def split_seeds(validation: Images, settings: SeedSettings) -> Seeds:
    """Shuffled first, the same way for any seed: where classes take turns, so would the halves."""
    fixed = torch.Generator().manual_seed(0)
    validation = validation[torch.randperm(len(validation), generator=fixed)]
    tuning = max(1, round(settings.tuning_share * len(validation)))
    rest = validation[tuning:]
    return Seeds(validation[:tuning], rest[0::2], rest[1::2])


@dataclass(frozen=True)
class Bench:
    target: Target
    referee: Judge
    distinct_radius: float

    def mutate(self, mutation: Mutation, seeds: Images) -> Images:
        def run(pixels: Tensor, labels: Tensor) -> Tensor:
            return to_pixels(mutation(*Images(pixels, labels).on(self.target.device)))

        return Images(in_batches(run, seeds.pixels, seeds.labels), seeds.labels)

    def faults(self, candidates: Images) -> tuple[Images, Tensor]:
        """The errors that the referee passes, and their points."""
        errors = candidates[self.target.predict(candidates.pixels) != candidates.labels]
        confidence, points = self.referee.examine(errors)
        passed = confidence > self.referee.threshold
        return errors[passed], points[passed]

    def samples(self, mutation: Mutation, seeds: Seeds, tests: int, max_passes: int) -> Samples:
        """One candidate for each seed. Further passes only fill the two sets of `tests` tests."""
        duplicates = NearDuplicates(self.distinct_radius)

        def collect(pool: Images) -> tuple[Images, Images]:
            first = self.mutate(mutation, pool)
            found = pool[:0]
            for attempt in range(max_passes):
                faults, points = self.faults(self.mutate(mutation, pool) if attempt else first)
                new = faults[duplicates.keep(points, limit=tests - len(found))]
                found += new
                if len(found) == tests or not len(new):
                    break
            return first, found

        (one, for_retraining), (other, for_scoring) = map(
            collect, (seeds.for_retraining, seeds.for_scoring)
        )
        return Samples((one + other).draw(len(one) + len(other)), for_retraining, for_scoring)
