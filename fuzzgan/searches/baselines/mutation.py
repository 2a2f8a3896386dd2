"""Baselines that change seeds at random."""

import torch
from torch import Tensor

from fuzzgan.data.images import to_pixels
from fuzzgan.domains.operations import blur, random_affine_flow, uniform, warp
from fuzzgan.searches.baselines.baseline import Baseline


def random_affine(seeds: Tensor, strength: float) -> Tensor:
    return warp(seeds, random_affine_flow(seeds, strength))


def _pixel_mutation(images: Tensor, strength: float) -> Tensor:
    """Contrast, brightness, blur or noise: one of them for each image."""
    amount = uniform(images, -0.25, 0.25) * strength
    choices = torch.stack(
        [
            images * (1 + 2 * amount),
            images + amount,
            torch.lerp(images, blur(images), (4 * amount.abs()).clamp_max(1)),
            images + amount * torch.randn_like(images),
        ]
    )
    each = torch.arange(len(images), device=images.device)
    return choices[torch.randint_like(each, len(choices)), each].clamp(0, 1)


class RandomAffine(Baseline):
    name, title = "affine", "Random affine"

    def change(self, seeds: Tensor, labels: Tensor) -> Tensor:
        return random_affine(seeds, self.strength)


class DeepHunter(Baseline):
    """DeepHunter's mutations, one affine and one on pixel values, tried until the target errs."""

    name, title = "deephunter", "DeepHunter-style"

    def change(self, seeds: Tensor, labels: Tensor) -> Tensor:
        results = seeds.clone()
        waiting = torch.arange(len(seeds), device=seeds.device)
        for _ in range(self.settings.deephunter_tries):
            mutants = _pixel_mutation(random_affine(seeds[waiting], self.strength), self.strength)
            results[waiting] = mutants
            answers = self.target.predict(to_pixels(mutants)).to(seeds.device)
            if not len(waiting := waiting[answers == labels[waiting]]):
                break
        return results
