"""Baselines that change seeds at random."""

import torch
from torch import Tensor

from fuzzgan.data.images import to_float, to_pixels
from fuzzgan.imaging.operations import blur, random_affine_flow, uniform, warp
from fuzzgan.target.model import Target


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


@torch.no_grad()
def deephunter(
    target: Target, seeds: Tensor, labels: Tensor, strength: float, tries: int
) -> Tensor:
    """DeepHunter's mutations, one affine and one on pixel values, tried until the target errs."""
    results = seeds.clone()
    waiting = torch.arange(len(seeds), device=seeds.device)
    for _ in range(tries):
        mutants = _pixel_mutation(random_affine(seeds[waiting], strength), strength)
        results[waiting] = mutants
        waiting = waiting[target.network(to_float(to_pixels(mutants))).argmax(1) == labels[waiting]]
        if not len(waiting):
            break
    return results
