"""The criteria of DeepGauge (Ma et al., ASE 2018). docs/measures.md gives each definition."""

from collections.abc import Sequence

import torch
from torch import Tensor

from fuzzgan.classifiers.classifier import Observation
from fuzzgan.coverage.criterion import CellCriterion
from fuzzgan.coverage.ranges import Ranges

# The edit aims this far past a boundary, as a share of the neuron's range.
OVERSHOOT = 0.05


def _unit(ranges: Ranges) -> Tensor:
    """A neuron that never moved has no range of its own to measure misses in."""
    span = ranges.high - ranges.low
    return torch.where(span > 0, span, span.mean().clamp_min(1e-6))


class Sections(CellCriterion):
    """KMNC: equal sections of each neuron's range."""

    def __init__(self, layer_sizes: Sequence[int], ranges: Ranges, sections: int) -> None:
        super().__init__(layer_sizes, sections)
        self.ranges = ranges

    def read(self, seen: Observation) -> Tensor:
        outputs, low, high = seen.flat.cpu(), self.ranges.low, self.ranges.high
        section = ((outputs - low) / _unit(self.ranges) * self.cells).long()
        inside = (outputs >= low) & (outputs <= high) & (high > low)
        return torch.where(inside, section.clamp_max(self.cells - 1), -1)

    def intervals(self) -> tuple[Tensor, Tensor, Tensor]:
        """The middle half of each section."""
        unit = _unit(self.ranges).repeat_interleave(self.cells)
        sections = torch.arange(len(unit)) % self.cells
        start = self.ranges.low.repeat_interleave(self.cells) + unit * sections / self.cells
        return start + 0.25 * unit / self.cells, start + 0.75 * unit / self.cells, unit


class Corners(CellCriterion):
    """Outputs beyond a neuron's range: above it for SNAC, and for NBC also `below` it."""

    def __init__(
        self, layer_sizes: Sequence[int], ranges: Ranges, sigmas: float, below: bool
    ) -> None:
        super().__init__(layer_sizes, 1 + below)
        self._unit = _unit(ranges)
        self._high = ranges.high + sigmas * ranges.deviation
        self._low = ranges.low - sigmas * ranges.deviation

    def read(self, seen: Observation) -> Tensor:
        outputs = seen.flat.cpu()
        lower = torch.where((outputs < self._low) & (self.cells == 2), 1, -1)
        return torch.where(outputs > self._high, 0, lower)

    def intervals(self) -> tuple[Tensor, Tensor, Tensor]:
        beyond, far = OVERSHOOT * self._unit, torch.full_like(self._unit, torch.inf)
        low = torch.stack([self._high + beyond, -far][: self.cells], 1)
        high = torch.stack([far, self._low - beyond][: self.cells], 1)
        return low.flatten(), high.flatten(), self._unit.repeat_interleave(self.cells)


class TopNeurons(CellCriterion):
    """TKNC: among the `top` highest outputs of a layer."""

    def __init__(self, layer_sizes: Sequence[int], top: int) -> None:
        super().__init__(layer_sizes)
        self.top = top

    def read(self, seen: Observation) -> Tensor:
        def leaders(layer: Tensor) -> Tensor:
            # Stable, so that ties fall alike on every device.
            order = layer.argsort(dim=1, descending=True, stable=True)[:, : self.top]
            return torch.full_like(layer, -1, dtype=torch.long).scatter(1, order, 0)

        return torch.cat([leaders(layer) for layer in seen.outputs], 1).cpu()
