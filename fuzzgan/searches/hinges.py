"""The bounded losses of the `refereed` method. Each gives one value for each image."""

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.classifiers.classifier import Observation, leads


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


def spread_hinge(points: Tensor, goal: float) -> Tensor:
    """Zero while the nearest other image of the batch is `goal` away (L2). It resists collapse."""
    squares = points.square().sum(1)
    distances = (squares + squares[:, None] - 2 * points @ points.T).clamp_min(1e-6).sqrt()
    itself = torch.eye(len(points), dtype=torch.bool, device=points.device)
    return F.relu(goal - distances.masked_fill(itself, torch.inf).amin(1))
