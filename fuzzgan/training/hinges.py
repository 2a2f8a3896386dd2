"""The bounded losses of the `refereed` method. Each gives one value for each image."""

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.target.model import Observation, Target
from fuzzgan.training.settings import RefereedSettings


def margin(logits: Tensor, classes: Tensor) -> Tensor:
    """How far each image's class leads the best of the others."""
    others = logits.scatter(1, classes[:, None], -torch.inf)
    return logits.gather(1, classes[:, None])[:, 0] - others.amax(1)


def error_hinge(target_logits: Tensor, classes: Tensor, goal: float) -> Tensor:
    """Zero once the target is wrong by `goal`. Unlike Equation 6, it then asks for no more."""
    return F.relu(margin(target_logits, classes) + goal)


def referee_hinge(referee_logits: Tensor, classes: Tensor, goal: float) -> Tensor:
    """Zero while the referee reads the class by `goal`."""
    return F.relu(goal - margin(referee_logits.float(), classes))


def neuron_hinge(seen: Observation, layer_of: Tensor, neurons: Tensor, goal: float) -> Tensor:
    """Zero once the neuron leads its layer by `goal`, as a share of the layer's range."""
    # The logits rank as their softmax does, and their slope does not vanish.
    outputs = torch.cat([*seen.outputs[:-1], seen.logits], 1)
    elsewhere = layer_of != layer_of[neurons, None]
    layer = outputs.masked_fill(elsewhere, -torch.inf)
    span = layer.amax(1) - outputs.masked_fill(elsewhere, torch.inf).amin(1)
    return F.relu(goal - margin(layer, neurons) / span.detach().clamp_min(1e-6))


def spread_hinge(images: Tensor, goal: float) -> Tensor:
    """Zero while the nearest other image of the batch is `goal` away (L2). It resists collapse."""
    flat = images.flatten(1)
    squares = flat.square().sum(1)
    distances = (squares + squares[:, None] - 2 * flat @ flat.T).clamp_min(1e-6).sqrt()
    itself = torch.eye(len(flat), dtype=torch.bool, device=flat.device)
    return F.relu(goal - distances.masked_fill(itself, torch.inf).amin(1))


class Aim:
    """The error and neuron terms. They need only the target, so they also steer the edit."""

    def __init__(self, target: Target, settings: RefereedSettings) -> None:
        self.target, self.settings = target, settings
        by_layer = torch.tensor(settings.lambda2_by_layer(target.layers), device=target.device)
        self._lambda2 = by_layer[target.layer_of]

    def loss(self, seen: Observation, classes: Tensor, neurons: Tensor) -> Tensor:
        error = error_hinge(seen.logits, classes, self.settings.error_margin)
        neuron = neuron_hinge(seen, self.target.layer_of, neurons, self.settings.neuron_margin)
        return self.settings.lambda1 * error + self._lambda2[neurons] * neuron

    def __call__(self, images: Tensor, classes: Tensor, neurons: Tensor) -> Tensor:
        return self.loss(self.target.observe(images), classes, neurons)
