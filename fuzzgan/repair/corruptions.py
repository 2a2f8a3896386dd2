"""Kinds of corruption from ImageNet-C and MNIST-C that are no condition of ours.

They only ever judge a repair: nothing searches or trains with them. The recipes are our own, at
about severity 3, because the library that has the originals needs an older NumPy and OpenCV.
"""

from collections.abc import Callable
from math import ceil

import torch
from PIL import Image, ImageDraw
from torch import Tensor

from fuzzgan.classifiers.classifier import min_max
from fuzzgan.core.compute import in_batches
from fuzzgan.data.images import from_picture, to_float, to_pixels
from fuzzgan.domains.operations import random_field, resized, warp

MUD = (0.25, 0.16, 0.08)


def _clouds(images: Tensor, roughness: float) -> Tensor:
    """Fractal noise that spans [0, 1] in each image."""
    octaves = range(1, max(images.shape[2:]).bit_length())
    field = torch.stack([roughness**n * random_field(images, 1, 2**n) for n in octaves]).sum(0)
    return min_max(field.flatten(1)).view_as(field)


def _fog(images: Tensor) -> Tensor:
    brightest = images.amax((1, 2, 3), keepdim=True)
    return (images + 2.5 * _clouds(images, 0.55)) * brightest / (brightest + 2.5)


def _snow(images: Tensor) -> Tensor:
    rows, columns = images.shape[2:]
    flakes = torch.rand(len(images), 1, min(rows, 24), min(columns, 64)) > 0.95
    whitened = torch.maximum(images, 1.5 * images.mean(1, keepdim=True) + 0.5)
    return torch.lerp(images, whitened, 0.3) + 0.7 * resized(flakes.float(), (rows, columns))


def _frost(images: Tensor) -> Tensor:
    veins = (1 - (2 * _clouds(images, 0.9) - 1).abs()) ** 4
    return 0.7 * images + 0.25 * _clouds(images, 0.5) + 0.35 * veins


def _spatter(images: Tensor) -> Tensor:
    drops = (10 * (random_field(images, 1, 14) - 0.5)).clamp(0, 1)
    return torch.lerp(images, images.new_tensor(MUD[: images.shape[1]]).view(-1, 1, 1), drops)


def _elastic(images: Tensor) -> Tensor:
    side = max(images.shape[2:])
    return warp(images, 2 * max(2.3, side / 56) / side * random_field(images, 2, ceil(side / 6)))


def _impulses(images: Tensor) -> Tensor:
    chance = torch.rand_like(images)
    return images.masked_fill(chance < 0.045, 0).masked_fill(chance > 0.955, 1)


def _stray_lines(images: Tensor) -> Tensor:
    rows, columns = images.shape[2:]
    masks = [Image.new("L", (columns, rows)) for _ in images]
    for mask in masks:
        corners = torch.rand(3, 2) * torch.tensor([columns, rows])
        ImageDraw.Draw(mask).line(corners.flatten().tolist(), 255, max(1, rows // 56))
    ink = (images.mean((1, 2, 3), keepdim=True) < 0.5).float()
    return torch.lerp(images, ink, to_float(torch.stack(list(map(from_picture, masks)))))


KINDS: dict[str, Callable[[Tensor], Tensor]] = {
    "fog": _fog,
    "snow": _snow,
    "frost": _frost,
    "spatter": _spatter,
    "elastic": _elastic,
    "impulse noise": _impulses,
    "stray lines": _stray_lines,
}


def corrupted(pixels: Tensor, kind: str) -> Tensor:
    return in_batches(lambda batch: to_pixels(KINDS[kind](to_float(batch))), pixels)
