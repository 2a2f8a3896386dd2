"""Photos."""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.domains import changes
from fuzzgan.domains.camera import Camera
from fuzzgan.domains.conditions import Condition
from fuzzgan.domains.domain import Domain
from fuzzgan.domains.operations import (
    blur,
    grainy,
    random_affine_flow,
    random_field,
    smooth,
    sometimes,
    uniform,
    warp,
)


def vary(images: Tensor, strength: float) -> Tensor:
    """Changes of view, light, focus and grain."""
    images = sometimes(0.6, warp(images, random_affine_flow(images, 0.4 * strength)), images)
    images = sometimes(0.4, torch.lerp(images, blur(blur(images)), uniform(images, 0, 1)), images)
    grey = images.mean(1, keepdim=True)
    lit = torch.lerp(images, grey, strength * uniform(images, -0.4, 0.6))
    lit = torch.lerp(lit, uniform(images, 0.3, 0.9), strength * uniform(images, -0.2, 0.35))
    light = uniform(images, -0.3, 0.3) + 0.3 * random_field(images, 1, 4)
    lit = lit * (strength * (light + 0.06 * random_field(images, images.shape[1], 1))).exp()
    images = sometimes(0.7, lit, images)
    return sometimes(0.2, grainy(images, 0.06 * strength), images).clamp(0, 1)


def wear(images: Tensor) -> Tensor:
    """Another lens or sensor: a veil of stray light, another sharpness, or more grain."""
    veil = uniform(images, 0, 0.3) * (1 + random_field(images, 1, 4)).clamp(0, 2)
    images = sometimes(0.5, torch.lerp(images, uniform(images, 0, 1), veil), images)
    kernels = uniform(images, 0, 0.25) * images.new_empty(len(images), 1, 3, 3).normal_()
    # Images stand in for channels, so that each has a kernel of its own.
    padded = F.pad(images, (1, 1, 1, 1), "replicate").transpose(0, 1)
    ringing = F.conv2d(padded, kernels - kernels.mean((2, 3), keepdim=True), groups=len(images))
    images = sometimes(0.4, images + ringing.transpose(0, 1), images)
    return sometimes(0.6, grainy(images, 0.12), images).clamp(0, 1)


def _double_exposure(first: Tensor, second: Tensor) -> Tensor:
    blend = torch.lerp(first, second, uniform(first, 0.42, 0.58))
    return blend + 0.4 * (blend - blend.mean((1, 2, 3), keepdim=True))


def _collage(first: Tensor, second: Tensor) -> Tensor:
    field = random_field(first, 1, 4)
    return torch.lerp(first, second, (30 * (field - field.mean((2, 3), keepdim=True))).sigmoid())


def _smear(first: Tensor, _: Tensor) -> Tensor:
    """Only the colours are left, as a generator draws before it has learned any shape."""
    coarse, fine = (smooth(F.adaptive_avg_pool2d(first, cells), first) for cells in (4, 8))
    return sometimes(0.5, coarse, fine)


def _swirl(first: Tensor, _: Tensor) -> Tensor:
    return warp(first.flip(2), uniform(first, 0.5, 0.9) * random_field(first, 2, 7))


def _false_colour(first: Tensor, _: Tensor) -> Tensor:
    """Patches of colour that no light casts, or a negative."""
    cast = first + uniform(first, 0.4, 0.8) * random_field(first, first.shape[1], 5)
    return sometimes(0.3, 1 - first, cast)


def _weave(first: Tensor, second: Tensor) -> Tensor:
    """A scene's colours under a repeated pattern, as a collapsed generator draws."""
    height, width = first.shape[2:]
    tile = torch.randn_like(first[..., :4, :4]).repeat(1, 1, height // 4 + 1, width // 4 + 1)
    return _smear(first, second) + uniform(first, 0.05, 0.3) * tile[..., :height, :width]


def _static(first: Tensor, second: Tensor) -> Tensor:
    return _smear(first, second) + uniform(first, 0.05, 0.5) * torch.randn_like(first)


SPOILERS = (_double_exposure, _collage, _smear, _swirl, _false_colour, _weave, _static)


# In the order in which they act on a photo. Their bounds are in params.yaml.
CONDITIONS = (
    Condition(
        "shadow",
        changes.shade,
        unit="%",
        limits=(-100, 100),
        titles=("a shadow on the left", "a shadow on the right"),
    ),
    Condition(
        "tilt",
        partial(changes.turn, padding="reflect"),
        unit="degrees",
        limits=(-180, 180),
        titles=("a tilt to the left", "a tilt to the right"),
    ),
    Condition(
        "zoom",
        partial(changes.enlarge, padding="reflect"),
        unit="%",
        limits=(-75, 400),
        titles=("zooming out", "zooming in"),
    ),
    Condition(
        "shift",
        partial(changes.slide, up=False, padding="reflect"),
        unit="%",
        limits=(-100, 100),
        titles=("a shift to the left", "a shift to the right"),
    ),
    Condition(
        "lift",
        partial(changes.slide, up=True, padding="reflect"),
        unit="%",
        limits=(-100, 100),
        titles=("a shift down", "a shift up"),
    ),
    Condition("defocus", changes.defocus, unit="px", limits=(0, 100), titles=("defocus",)),
    Condition("shake", changes.shake, unit="px", limits=(0, 200), titles=("camera shake",)),
    Condition(
        "exposure",
        changes.expose,
        unit="stops",
        limits=(-10, 10),
        titles=("underexposure", "overexposure"),
    ),
    Condition(
        "warmth",
        changes.warm,
        unit="%",
        limits=(-100, 100),
        titles=("a cool white balance", "a warm white balance"),
    ),
    Condition(
        "contrast",
        changes.contrast,
        unit="%",
        limits=(-100, 400),
        titles=("low contrast", "high contrast"),
    ),
    Condition(
        "saturation",
        changes.saturate,
        unit="%",
        limits=(-100, 400),
        titles=("low saturation", "high saturation"),
    ),
    Condition("noise", changes.add_noise, unit="%", limits=(0, 100), titles=("sensor noise",)),
    Condition(
        "resolution",
        changes.resample,
        unit="%",
        neutral=100,
        limits=(1, 100),
        titles=("a lower resolution",),
    ),
    Condition(
        "jpeg",
        changes.compress,
        unit="quality",
        neutral=100,
        limits=(1, 100),
        titles=("JPEG compression",),
    ),
)


PHOTOS = Domain(Camera, vary, SPOILERS, CONDITIONS, wear)
