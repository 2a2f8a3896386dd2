"""Distinct and natural, as L2 distances between the points that a referee gives for images."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from fuzzgan.core.compute import INFERENCE_BATCH, in_batches
from fuzzgan.core.settings import Count, Section, Share
from fuzzgan.oracle.neighbourhood import Neighbourhood, nearest_in

REFERENCE_BLOCK = 4096


class ValiditySettings(Section):
    confidence: Share
    distinct_quantile: Share
    natural_quantile: Share
    references: Count
    sample: Count
    max_accuracy_gap: Share
    min_referee_pass_rate: Share
    min_referee_rejection: Share
    min_variety: Share


@dataclass(frozen=True)
class Radii:
    distinct: float
    natural: float


def nearest_distances(points: Tensor, references: Tensor) -> Tensor:
    """From each point to the closest of `references`."""
    blocks = references.split(REFERENCE_BLOCK)
    nearest = [in_batches(partial(nearest_in, references=b), points, size=1000) for b in blocks]
    return torch.stack(nearest).amin(0)


def natural_region(references: Tensor, radius: float) -> Neighbourhood:
    """It includes its edge."""
    region = Neighbourhood(float(np.nextafter(np.float32(radius), np.float32("inf"))))
    region.add(references)
    return region


def measure_radii(test: Tensor, training: Tensor, settings: ValiditySettings) -> Radii:
    """Both are quantiles of the distance from a real test image to its nearest training image."""
    distances = nearest_distances(test, training)
    return Radii(
        distinct=distances.quantile(settings.distinct_quantile).item(),
        natural=distances.quantile(settings.natural_quantile).item(),
    )


class NearDuplicates:
    """A greedy pass: an image is kept unless it is closer than `radius` to one kept before."""

    def __init__(self, radius: float) -> None:
        self.kept = Neighbourhood(radius)

    @contextmanager
    def sifting(self, points: Tensor) -> Iterator[tuple[Tensor, Callable[[int], bool]]]:
        """Which of a batch are far from all earlier batches, and a way to keep one if it is new."""
        if not self.kept.radius:
            yield torch.ones(len(points), dtype=torch.bool), lambda _: True
            return
        unknown, kept = ~self.kept.holds(points), np.zeros(len(points), bool)
        new, near = unknown.numpy().copy(), (torch.cdist(points, points) < self.kept.radius).numpy()

        def take(index: int) -> bool:
            if new[index]:
                kept[index], new[near[index]] = True, False
                return True
            return False

        yield unknown, take
        self.kept.add(points[torch.from_numpy(kept)])

    def keep(self, points: Tensor, limit: float = math.inf) -> Tensor:
        """Run the pass over more images, in order, until `limit` are kept. True for those kept."""
        flags = []
        for batch in points.split(INFERENCE_BATCH):
            with self.sifting(batch) as (_, take):
                for index in range(len(batch)):
                    flags.append(limit > 0 and take(index))
                    limit -= flags[-1]
        return torch.tensor(flags, dtype=torch.bool)


def distinct_share(points: Tensor, radius: float) -> float:
    return NearDuplicates(radius).keep(points).double().mean().item()
