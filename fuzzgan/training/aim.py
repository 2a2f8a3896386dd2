"""What the `refereed` edit aims for: an error, and a neuron."""

from collections.abc import Collection

import torch
from torch import Tensor

from fuzzgan.coverage.neuron_coverage import activated
from fuzzgan.target.model import Observation, Target
from fuzzgan.training.hinges import error_hinge, neuron_hinge
from fuzzgan.training.settings import RareSettings, RefereedSettings


def rare_neurons(
    target: Target, real: Tensor, threshold: float, settings: RareSettings
) -> list[str]:
    """The neurons that real images seldom activate. They decide how fast coverage grows."""
    shares = activated(target.scaled_outputs(real[: settings.images]), threshold).float().mean(0)
    return [
        name
        for name, share in zip(target.neuron_names, shares, strict=True)
        if share < settings.below
    ]


class Aim:
    """The error and neuron terms. They need only the target, so they also steer the edit."""

    def __init__(self, target: Target, settings: RefereedSettings, rare: Collection[str]) -> None:
        self.target, self.settings = target, settings
        is_rare = torch.tensor([name in rare for name in target.neuron_names], device=target.device)
        by_layer = torch.tensor(settings.lambda2_by_layer(target.layers), device=target.device)
        self._lambda2 = by_layer[target.layer_of] * torch.where(is_rare, settings.rare.weight, 1.0)
        self._goal = torch.where(is_rare, settings.rare.output - 1, settings.neuron_margin)
        self._practice = torch.where(is_rare, settings.rare.practice, 1.0)

    def neurons_to_practise(self, count: int) -> Tensor:
        return torch.multinomial(self._practice, count, replacement=True)

    def loss(self, seen: Observation, classes: Tensor, neurons: Tensor) -> Tensor:
        error = error_hinge(seen.logits, classes, self.settings.error_margin)
        neuron = neuron_hinge(seen, self.target.layer_of, neurons, self._goal[neurons])
        return self.settings.lambda1 * error + self._lambda2[neurons] * neuron

    def __call__(self, images: Tensor, classes: Tensor, neurons: Tensor) -> Tensor:
        return self.loss(self.target.observe(images), classes, neurons)
