"""The bounded losses of the `refereed` method. Each gives one value for each image."""

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.classifiers.classifier import Observation, leads
from fuzzgan.oracle.neighbourhood import BLOCK, main_directions


def error_hinge(target_logits: Tensor, classes: Tensor, goal: float) -> Tensor:
    """Zero once the target is wrong by `goal`. Unlike Equation 6, it then asks for no more."""
    return F.relu(leads(target_logits, classes) + goal)


def referee_hinge(referee_logits: Tensor, classes: Tensor, goal: float) -> Tensor:
    """Zero while the referee reads the class by `goal`."""
    return F.relu(goal - leads(referee_logits.float(), classes))


def neuron_hinge(seen: Observation, layer_of: Tensor, neurons: Tensor, goal: Tensor) -> Tensor:
    """Zero once the neuron leads its layer by `goal`, as a share of the layer's range.

    It grows logarithmically, so that a neuron far out of reach does not drown the other terms.
    """
    outputs = seen.rankings()
    elsewhere = layer_of != layer_of[neurons, None]
    layer, floor = (outputs.masked_fill(elsewhere, fill) for fill in (-torch.inf, torch.inf))
    # Measured from the lowest of the others: a neuron that is itself lowest would have no slope.
    span = layer.amax(1) - floor.scatter(1, neurons[:, None], torch.inf).amin(1)
    narrowest = (layer.amax(1) - floor.amin(1)).detach() / 10 + 1e-6
    lead = leads(layer, neurons).nan_to_num(posinf=1)  # A layer of one neuron has no other.
    return F.relu(goal - lead / torch.maximum(span, narrowest)).log1p()


def interval_hinge(outputs: Tensor, low: Tensor, high: Tensor, unit: Tensor) -> Tensor:
    """Zero while each output is between its `low` and `high`. It grows logarithmically too."""
    return ((outputs - outputs.detach().clamp(low, high)).abs() / unit).log1p()


def spread_hinge(points: Tensor, goal: float, earlier: Tensor | None = None) -> Tensor:
    """Zero while the nearest other image, of the batch or `earlier`, is `goal` away (L2)."""
    squares = points.square().sum(1)
    itself = torch.eye(len(points), dtype=torch.bool, device=points.device)
    nearest = (
        (squares + squares[:, None] - 2 * points @ points.T).masked_fill(itself, torch.inf).amin(1)
    )
    if earlier is not None and len(earlier):
        closest = earlier[_closest(points, earlier)]
        nearest = torch.minimum(nearest, (points - closest).square().sum(1))
    return F.relu(goal - nearest.clamp_min(1e-6).sqrt())


@torch.no_grad()
def _closest(points: Tensor, others: Tensor) -> Tensor:
    return torch.addmm(others.square().sum(1), points, others.T, alpha=-2).argmin(1)


class NaturalHinge:
    """Zero while a real image is within `goal` (L2). It is sought along a few main directions."""

    def __init__(self, real: Tensor, goal: float, device: torch.device) -> None:
        basis = main_directions(real[:BLOCK])
        self.real, self.basis, self.sketches = (x.to(device) for x in (real, basis, real @ basis))
        self.goal = goal

    def __call__(self, points: Tensor) -> Tensor:
        closest = self.real[_closest(points.detach() @ self.basis, self.sketches)]
        return F.relu((points - closest).square().sum(1).clamp_min(1e-6).sqrt() - self.goal)
