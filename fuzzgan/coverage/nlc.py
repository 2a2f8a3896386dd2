"""NLC (Yuan, Pang and Wang, ICSE 2023): the mean absolute covariance of each layer's neurons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from fuzzgan.classifiers.classifier import Observation
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.coverage.criterion import Criterion

# Two gigabytes of covariances.
MAX_PAIRS = 250_000_000


def fits_in_memory(layer_sizes: Sequence[int]) -> bool:
    return sum(size**2 for size in layer_sizes) <= MAX_PAIRS


@dataclass(frozen=True)
class _Moments:
    count: int
    mean: Tensor
    scatter: Tensor

    def joined(self, rows: Tensor) -> "_Moments":
        """Chan's update, which stays exact where the mean is far larger than the spread."""
        count, mean = self.count + len(rows), rows.mean(0)
        shift = mean - self.mean
        spread = torch.cat([rows - mean, shift[None] * (self.count * len(rows) / count) ** 0.5])
        scatter = torch.addmm(self.scatter, spread.T, spread)
        return _Moments(count, self.mean + shift * len(rows) / count, scatter)

    @cached_property
    def value(self) -> float:
        return float(torch.linalg.vector_norm(self.scatter, 1)) / (
            max(self.count, 1) * self.scatter.numel()
        )


class LayerCovariance(Criterion):
    """It has no upper bound and names no neuron. Unlike the others, it can fall."""

    def __init__(self, layer_sizes: Sequence[int]) -> None:
        super().__init__(layer_sizes)
        if not fits_in_memory(layer_sizes):
            raise FuzzGANError("These layers are too wide for NLC. Choose fewer with --layers.")
        self._layers = [
            _Moments(0, torch.zeros(size).double(), torch.zeros(size, size).double())
            for size in layer_sizes
        ]

    def read(self, seen: Observation) -> Tensor:
        return seen.flat.cpu().double()

    def add(self, rows: Tensor) -> None:
        for number, outputs in enumerate(rows.split(self.layer_sizes, 1)):
            self._layers[number] = self._layers[number].joined(outputs)

    def gains(self, row: Tensor) -> bool:
        """The first image has no covariance, but nothing gains without it."""
        layers = zip(self._layers, row[None].split(self.layer_sizes, 1), strict=True)
        after = sum(layer.joined(outputs).value for layer, outputs in layers)
        return not self._layers[0].count or after > self.total()

    def by_layer(self) -> list[float]:
        return [layer.value for layer in self._layers]

    def total(self) -> float:
        return sum(self.by_layer())
