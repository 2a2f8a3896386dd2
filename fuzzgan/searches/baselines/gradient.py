"""Baselines that follow a gradient from each seed."""

from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.coverage.neuron_coverage import activated
from fuzzgan.data.images import to_float, to_pixels
from fuzzgan.searches.baselines.baseline import Baseline, Kit
from fuzzgan.searches.hinges import error_hinge, referee_hinge
from fuzzgan.searches.search import Seeds

# Madry et al.'s rule: the steps together can cross the ball and a bit more.
REACH = 2.5


class _Foolbox(Baseline):
    attack: ClassVar[str]

    def __init__(self, kit: Kit, seeds: Seeds) -> None:
        import foolbox  # It is slow to import, and the pipeline's check needs only our names.

        super().__init__(kit, seeds)
        steps = self.settings.steps
        options = {} if self.attack == "FGSM" else {"steps": steps, "rel_stepsize": REACH / steps}
        self._attack = getattr(foolbox.attacks, self.attack)(**options)
        self._model = foolbox.PyTorchModel(kit.target.network, (0, 1), kit.target.device)

    def change(self, seeds: Tensor, labels: Tensor) -> Tensor:
        # Calling the attack would add a pass, for a verdict that is taken later anyway.
        images: Tensor = self._attack.run(self._model, seeds, labels, epsilon=self.strength)
        return images


class Fgsm(_Foolbox):
    name, title, attack = "fgsm", "FGSM", "FGSM"


class L2Pgd(_Foolbox):
    name, title, attack = "pgd_l2", "L2 PGD", "L2PGD"


class LinfPgd(_Foolbox):
    name, title, attack = "pgd_linf", "L∞ PGD", "LinfPGD"


def _climb(images: Tensor, seeds: Tensor, gain: Tensor, step: float, radius: float) -> Tensor:
    """One step up `gain`, of L2 length `step`, kept within `radius` of the seeds."""
    (slope,) = torch.autograd.grad(gain.sum(), images)
    images = images.detach()
    # No length is wasted on pixels that cannot move further.
    slope = slope.masked_fill(((images <= 0) & (slope < 0)) | ((images >= 1) & (slope > 0)), 0)
    moved = images + step * F.normalize(slope.flatten(1)).view_as(slope)
    return (seeds + (moved.clamp(0, 1) - seeds).renorm(2, 0, radius)).clamp(0, 1)


class RefereedPgd(Baseline):
    """L2 PGD on the default search's two hinges."""

    name, title = "pgd_referee", "PGD with referee"

    def change(self, seeds: Tensor, labels: Tensor) -> Tensor:
        images, settings, radius = seeds.clone(), self.settings, self.strength
        for _ in range(settings.steps):
            images.requires_grad_()
            fooling = error_hinge(self.target.network(images), labels, settings.error_margin)
            legible = referee_hinge(self.kit.referee(images), labels, settings.referee_margin)
            gain = -fooling - settings.referee_weight * legible
            images = _climb(images, seeds, gain, REACH * radius / settings.steps, radius)
        return images


class DLFuzz(Baseline):
    """Raises the runners-up and rarely active neurons, and stops at the first error."""

    name, title = "dlfuzz", "DLFuzz-style"

    def __init__(self, kit: Kit, seeds: Seeds) -> None:
        super().__init__(kit, seeds)
        self.activations = torch.zeros(kit.target.neurons, device=kit.target.device)

    def change(self, seeds: Tensor, labels: Tensor) -> Tensor:
        settings, target, radius = self.settings, self.target, self.strength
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
        self.activations += activated(target.observe(images).scaled(), self.kit.threshold).sum(0)
        return images
