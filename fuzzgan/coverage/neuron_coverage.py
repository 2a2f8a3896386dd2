"""The paper's criterion: a neuron is covered once any test scales it above a threshold."""

from collections.abc import Sequence

from torch import Tensor

from fuzzgan.classifiers.classifier import Observation
from fuzzgan.coverage.criterion import CellCriterion


def activated(scaled_outputs: Tensor, threshold: float) -> Tensor:
    """Which neurons each image activates, bool (N, neurons)."""
    return scaled_outputs > threshold


def coverage_curve(active: Tensor) -> Tensor:
    """How many neurons the first 1, 2, ... N images cover together."""
    return active.cummax(0).values.sum(1)


class NeuronCoverage(CellCriterion):
    signed = False

    def __init__(self, layer_sizes: Sequence[int], threshold: float) -> None:
        super().__init__(layer_sizes)
        self.threshold = threshold

    def read(self, seen: Observation) -> Tensor:
        return activated(seen.scaled(), self.threshold).cpu().long() - 1
