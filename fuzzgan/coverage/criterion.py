"""What every coverage criterion offers. Each streams: its memory does not grow with the images."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fuzzgan.classifiers.classifier import Observation
from fuzzgan.core.errors import FuzzGANError

# Aiming keeps some tens of bytes for each.
MAX_GOALS = 100_000_000


class Criterion(ABC):
    """A neuron has `cells` ways of being covered. Goal n * cells + c is cell c of neuron n.

    It takes signed observations if it is `signed`.
    """

    signed = True

    def __init__(self, layer_sizes: Sequence[int], cells: int = 1) -> None:
        self.layer_sizes, self.cells = list(layer_sizes), cells
        if (goals := sum(layer_sizes) * cells) > MAX_GOALS:
            raise FuzzGANError(
                f"The neurons would have {goals:,} sections, and the limit is {MAX_GOALS:,}. "
                "Lower coverage.sections, or choose fewer --layers."
            )
        self.covered = np.zeros(goals, bool)

    @abstractmethod
    def read(self, seen: Observation) -> Tensor:
        """What the criterion needs to know of each image, (N, neurons), on the CPU."""

    @abstractmethod
    def add(self, rows: Tensor) -> None:
        """Count these rows of `read` as tested."""

    @abstractmethod
    def gains(self, row: Tensor) -> bool:
        """Whether adding one row would raise the coverage."""

    @abstractmethod
    def by_layer(self) -> list[float]: ...

    @abstractmethod
    def total(self) -> float: ...

    def novelty(self, rows: Tensor) -> NDArray[np.int64]:
        """How many uncovered goals each row would cover."""
        return np.zeros(len(rows), np.int64)

    def reaches(self, share: float) -> bool:
        return False

    def uncovered_neurons(self) -> Tensor:
        """Those with a cell still to cover."""
        return torch.empty(0, dtype=torch.long)

    def intervals(self) -> tuple[Tensor, Tensor, Tensor] | None:
        """For each goal, the lowest and highest output to aim for, and a unit for misses.

        None means that the neuron should lead its layer.
        """
        return None


class CellCriterion(Criterion):
    """`read` gives the one cell that an image hits in each neuron, or -1 for none."""

    _count = 0

    def _goals(self, rows: Tensor) -> NDArray[np.int64]:
        cells = rows.numpy()
        goals: NDArray[np.int64] = (cells + np.arange(cells.shape[-1]) * self.cells)[cells >= 0]
        return goals

    def add(self, rows: Tensor) -> None:
        self.covered[self._goals(rows)] = True
        self._count = int(np.count_nonzero(self.covered))

    def gains(self, row: Tensor) -> bool:
        return not self.covered[self._goals(row)].all()

    def novelty(self, rows: Tensor) -> NDArray[np.int64]:
        return np.array([np.count_nonzero(~self.covered[self._goals(row)]) for row in rows])

    def by_layer(self) -> list[float]:
        ends = np.cumsum(self.layer_sizes)[:-1] * self.cells
        return [float(layer.mean()) for layer in np.split(self.covered, ends)]

    def total(self) -> float:
        return self._count / len(self.covered)

    def reaches(self, share: float) -> bool:
        return self.total() >= share

    def uncovered_neurons(self) -> Tensor:
        return torch.from_numpy(np.flatnonzero(~self.covered.reshape(-1, self.cells).all(1)))
