"""Baselines that follow a gradient from each seed."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from foolbox.models.pytorch import PyTorchModel
from torch import Tensor, nn

from fuzzgan.baselines.settings import BaselineSettings
from fuzzgan.coverage.neuron_coverage import activated
from fuzzgan.data.images import to_float, to_pixels
from fuzzgan.target.model import Target
from fuzzgan.training.hinges import error_hinge, referee_hinge

# Madry et al.'s rule: the steps together can cross the ball and a bit more.
REACH = 2.5


def foolbox_attack(target: Target, attack: Any) -> Callable[[Tensor, Tensor, float], Tensor]:
    model = PyTorchModel(target.network, bounds=(0, 1), device=target.device)

    def run(seeds: Tensor, labels: Tensor, epsilon: float) -> Tensor:
        # Calling the attack would add a pass, for a verdict that is taken later anyway.
        images: Tensor = attack.run(model, seeds, labels, epsilon=epsilon)
        return images

    return run


def _climb(images: Tensor, seeds: Tensor, gain: Tensor, step: float, radius: float) -> Tensor:
    """One step up `gain`, of L2 length `step`, kept within `radius` of the seeds."""
    (slope,) = torch.autograd.grad(gain.sum(), images)
    images = images.detach()
    # No length is wasted on pixels that cannot move further.
    slope = slope.masked_fill(((images <= 0) & (slope < 0)) | ((images >= 1) & (slope > 0)), 0)
    moved = images + step * F.normalize(slope.flatten(1)).view_as(slope)
    return (seeds + (moved.clamp(0, 1) - seeds).renorm(2, 0, radius)).clamp(0, 1)


def refereed_pgd(
    target: Target,
    referee: nn.Module,
    seeds: Tensor,
    labels: Tensor,
    radius: float,
    settings: BaselineSettings,
) -> Tensor:
    """L2 PGD on the `refereed` method's two hinges."""
    images = seeds.clone()
    for _ in range(settings.steps):
        images.requires_grad_()
        fooling = error_hinge(target.network(images), labels, settings.error_margin)
        legible = referee_hinge(referee(images), labels, settings.referee_margin)
        gain = -fooling - settings.referee_weight * legible
        images = _climb(images, seeds, gain, REACH * radius / settings.steps, radius)
    return images


class DLFuzz:
    """Raises the runners-up and rarely active neurons, and stops at the first error."""

    def __init__(self, target: Target, threshold: float, settings: BaselineSettings) -> None:
        self.target, self.threshold, self.settings = target, threshold, settings
        self.activations = torch.zeros(target.neurons, device=target.device)

    def __call__(self, seeds: Tensor, labels: Tensor, radius: float) -> Tensor:
        settings, target = self.settings, self.target
        rarity = (1 / (1 + self.activations)).expand(len(seeds), -1)
        neurons = torch.multinomial(rarity, min(settings.dlfuzz_neurons, target.neurons))
        runners_up = min(settings.dlfuzz_classes, target.classes - 1)
        images = seeds.clone()
        for _ in range(settings.steps):
            # Stopping is decided on the 8-bit image, as the verdict will be.
            images = to_float(to_pixels(images)).requires_grad_()
            seen = target.observe(images)
            others = seen.logits.scatter(1, labels[:, None], -torch.inf).topk(runners_up).values
            gain = others.mean(1) - seen.logits.gather(1, labels[:, None])[:, 0]
            gain = gain + settings.dlfuzz_neuron_weight * seen.scaled().gather(1, neurons).sum(1)
            searching = seen.logits.argmax(1) == labels
            images = _climb(
                images, seeds, gain * searching, REACH * radius / settings.steps, radius
            )
        self.activations += activated(target.observe(images).scaled(), self.threshold).sum(0)
        return images
