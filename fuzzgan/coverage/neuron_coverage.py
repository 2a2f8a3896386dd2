"""The paper's criterion: a neuron is covered once any test scales it above a threshold."""

from torch import Tensor


def activated(scaled_outputs: Tensor, threshold: float) -> Tensor:
    """Which neurons each image activates, bool (N, neurons)."""
    return scaled_outputs > threshold


def coverage_curve(active: Tensor) -> Tensor:
    """How many neurons the first 1, 2, ... N images cover together."""
    return active.cummax(0).values.sum(1)
