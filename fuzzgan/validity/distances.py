"""Distinct and natural, as L2 distances between the points that a referee gives for images."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from fuzzgan.compute import INFERENCE_BATCH, in_batches
from fuzzgan.validity.neighbourhood import Neighbourhood, nearest_in
from fuzzgan.validity.settings import ValiditySettings

REFERENCE_BLOCK = 4096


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

    def conflicts(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Which images are near one already kept (N,), and which are near each other (N, N)."""
        return self.kept.holds(points), torch.cdist(points, points) < self.kept.radius

    def keep(self, points: Tensor, limit: float = math.inf) -> Tensor:
        """Run the pass over more images, in order, until `limit` are kept. True for those kept."""
        flags = []
        for batch in points.split(INFERENCE_BATCH):
            dropped, near = (tensor.numpy() for tensor in self.conflicts(batch))
            kept = np.zeros(len(batch), bool)
            for index in range(len(batch)):
                if limit > 0 and not dropped[index]:
                    kept[index] = True
                    dropped |= near[index]
                    limit -= 1
            flags.append(torch.from_numpy(kept))
            self.kept.add(batch[flags[-1]])
        return torch.cat(flags)


def distinct_share(points: Tensor, radius: float) -> float:
    return NearDuplicates(radius).keep(points).double().mean().item()
