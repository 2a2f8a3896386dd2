"""Distinct and natural, as L2 distances between the points that a referee gives for images."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from fuzzgan.compute import INFERENCE_BATCH, in_batches
from fuzzgan.validity.settings import ValiditySettings

REFERENCE_BLOCK = 10_000


@dataclass(frozen=True)
class Radii:
    distinct: float
    natural: float


def _nearest(points: Tensor, references: Tensor) -> Tensor:
    norms = references.square().sum(1)
    squares = in_batches(
        lambda batch: torch.addmm(norms, batch, references.T, alpha=-2).amin(1), points
    )
    return (squares + points.square().sum(1)).clamp_min(0).sqrt()


def nearest_distances(points: Tensor, references: Tensor) -> Tensor:
    """From each point to the closest of `references`."""
    blocks = references.split(REFERENCE_BLOCK)
    return torch.stack([_nearest(points, block) for block in blocks]).amin(0)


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
        self.radius = radius
        self._kept: Tensor | None = None

    def conflicts(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Which images are near one already kept (N,), and which are near each other (N, N)."""
        known = torch.zeros(len(points), dtype=torch.bool)
        if self._kept is not None and len(self._kept):
            known = _nearest(points, self._kept) < self.radius
        return known, torch.cdist(points, points) < self.radius

    def remember(self, points: Tensor) -> None:
        self._kept = points if self._kept is None else torch.cat([self._kept, points])

    def keep(self, points: Tensor, limit: float = math.inf) -> Tensor:
        """Run the pass over more images, in order, until `limit` are kept. True for those kept."""
        flags = []
        for batch in points.split(INFERENCE_BATCH):
            dropped, near = (tensor.numpy() for tensor in self.conflicts(batch))
            kept = torch.zeros(len(batch), dtype=torch.bool)
            for index in range(len(batch)):
                if limit > 0 and not dropped[index]:
                    kept[index] = True
                    dropped |= near[index]
                    limit -= 1
            self.remember(batch[kept])
            flags.append(kept)
        return torch.cat(flags)


def distinct_share(points: Tensor, radius: float) -> float:
    return NearDuplicates(radius).keep(points).double().mean().item()
