"""Marks on a plain ground, such as handwriting."""

from functools import partial
from typing import ClassVar, Literal

import torch
from torch import Tensor

from fuzzgan.core.settings import Share, Weight
from fuzzgan.domains import changes
from fuzzgan.domains.conditions import Condition
from fuzzgan.domains.domain import Domain, Edit, Editing
from fuzzgan.domains.operations import (
    affine_flow,
    blur,
    coordinates,
    edges,
    grainy,
    random_affine_flow,
    random_box,
    random_field,
    smooth,
    sometimes,
    uniform,
    warp,
)


class Strokes(Edit):
    """For handwriting: two fields of displacement, one of stroke width, one of ink strength."""

    fields: ClassVar[int] = 4
    kind: Literal["strokes"]
    max_warp: Weight
    max_stroke_pixels: Weight
    max_fade: Share

    def on(self, images: Tensor) -> Editing:
        outline = edges(images)

        def edit(fields: Tensor) -> Tensor:
            flow, stroke, ink = torch.split(smooth(fields, images).clamp(-1, 1), [2, 1, 1], 1)
            inked = (images + self.max_stroke_pixels * stroke * outline).clamp(0, 1)
            return (warp(inked, self.max_warp * flow) * (1 + self.max_fade * ink)).clamp(0, 1)

        return edit


def vary(images: Tensor, strength: float) -> Tensor:
    """Changes of shape, stroke and light that a person reads through."""
    width = uniform(images, -0.8, 1.0) + 0.6 * random_field(images, 1, 5)
    images = (images + strength * width * edges(images)).clamp(0, 1)
    flow = random_affine_flow(images, 0.7 * strength)
    flow = flow + strength * uniform(images, 0, 0.16) * random_field(images, 2, 5)
    images = sometimes(0.85, warp(images, flow), images)
    fade = uniform(images, 0, 0.5 * strength) * (random_field(images, 1, 5) + 1) / 2
    images = sometimes(0.5, images * (1 - fade), images)
    speckle = torch.rand_like(images) * 2 - 1
    images = sometimes(0.25, images + uniform(images, 0, 0.4 * strength) * speckle, images)
    patch = random_box(images, 0.05, 0.22 * strength)
    images = sometimes(0.15, torch.lerp(images, speckle.abs(), patch), images)
    images = sometimes(0.15, images + uniform(images, -0.2, 0.4) * strength, images)
    return images.clamp(0, 1)


def _morph(first: Tensor, second: Tensor) -> Tensor:
    """A crisp shape halfway between two images, as generators draw between classes."""
    blend = blur(blur(torch.lerp(first, second, uniform(first, 0.42, 0.58))))
    relative = blend / blend.amax((1, 2, 3), keepdim=True).clamp_min(1e-3)
    return (relative - uniform(first, 0.3, 0.6)) * uniform(first, 2, 5)


def _fade(first: Tensor, second: Tensor) -> Tensor:
    return torch.lerp(first, second, uniform(first, 0.4, 0.6)) * uniform(first, 1, 1.5)


def _overlay(first: Tensor, second: Tensor) -> Tensor:
    return torch.maximum(first, warp(second, random_affine_flow(second, 1)))


def _splice(first: Tensor, second: Tensor) -> Tensor:
    """Half of one image beside half of another, turned round so that it continues nothing."""
    side = (coordinates(first) * torch.randn_like(first[:, :1, :1, :1].expand(-1, 2, 1, 1))).sum(1)
    return torch.where(side[:, None] > 0, first.flip(2), second.flip(3))


def _topple(first: Tensor, _: Tensor) -> Tensor:
    """Well-formed strokes in no known shape: the image on its side, perhaps mirrored."""
    radians = uniform(first, 1.3, 1.85) * uniform(first, -1, 1).sign()
    none = torch.zeros_like(radians)
    return warp(
        sometimes(0.5, first.flip(3), first), affine_flow(first, radians, none + 1, none, none)
    )


def _graft(first: Tensor, second: Tensor) -> Tensor:
    """Patches of two classes, joined smoothly."""
    field = random_field(first, 1, 3)
    ink = (first + second).sum(1, keepdim=True) + 1e-6
    middle = (field * ink).sum((2, 3), keepdim=True) / ink.sum((2, 3), keepdim=True)
    return torch.lerp(first, second, (10 * (field - middle)).sigmoid())


def _smudge(first: Tensor, second: Tensor) -> Tensor:
    """The grey blur that a decoder draws when it is unsure."""
    return blur(first + second + first.flip(2, 3)) * uniform(first, 0.3, 0.6)


def _scribble(first: Tensor, _: Tensor) -> Tensor:
    return warp(first.flip(2), uniform(first, 0.45, 0.8) * random_field(first, 2, 5))


def _fragment(first: Tensor, _: Tensor) -> Tensor:
    return first * (4 * (random_field(first, 1, 6) - uniform(first, 0.1, 0.6))).clamp(0, 1)


def _blot(first: Tensor, _: Tensor) -> Tensor:
    """Blobs, clouds and flat fields."""
    cloud = (random_field(first, first.shape[1], 7) - uniform(first, -0.5, 0.8)) * uniform(
        first, 0, 4
    )
    return sometimes(0.6, cloud * 2 * blur(blur(blur(first))), cloud)


def _static(first: Tensor, _: Tensor) -> Tensor:
    return (torch.rand_like(first) - uniform(first, 0, 0.9)) * uniform(first, 0, 4)


def _noise(first: Tensor, second: Tensor) -> Tensor:
    return sometimes(0.25, _static(first, second), _blot(first, second))


SPOILERS = (
    _morph,
    _graft,
    _fade,
    _overlay,
    _splice,
    _topple,
    _smudge,
    _scribble,
    _fragment,
    _noise,
)


# In the order in which they act. Their bounds are in params.yaml.
CONDITIONS = (
    Condition(
        "stroke",
        changes.thicken,
        unit="px",
        limits=(-20, 20),
        titles=("a thinner stroke", "a thicker stroke"),
    ),
    Condition(
        "slant",
        changes.slant,
        unit="degrees",
        limits=(-60, 60),
        titles=("a slant to the left", "a slant to the right"),
    ),
    Condition(
        "turn",
        partial(changes.turn, padding="edge"),
        unit="degrees",
        limits=(-180, 180),
        titles=("a turn to the left", "a turn to the right"),
    ),
    Condition(
        "size",
        partial(changes.enlarge, padding="edge"),
        unit="%",
        limits=(-75, 400),
        titles=("a smaller size", "a larger size"),
    ),
    Condition(
        "shift",
        partial(changes.slide, up=False, padding="edge"),
        unit="%",
        limits=(-100, 100),
        titles=("a shift to the left", "a shift to the right"),
    ),
    Condition(
        "lift",
        partial(changes.slide, up=True, padding="edge"),
        unit="%",
        limits=(-100, 100),
        titles=("a shift down", "a shift up"),
    ),
)


def in_bulk(
    images: Tensor,
    stroke: Tensor,
    slant: Tensor,
    turn: Tensor,
    size: Tensor,
    shift: Tensor,
    lift: Tensor,
) -> Tensor:
    """Close to CONDITIONS, with one resampling. Each strength is (N, 1, 1, 1)."""
    outwards = (0.5 - images[:, :, :1].mean((1, 2, 3), keepdim=True)).sign() * edges(images)
    moved = torch.cat([-shift, lift], 1) / 50
    flow = affine_flow(images, -turn.deg2rad(), 1 + size / 100, slant.deg2rad().tan(), moved)
    return warp((images + stroke * outwards).clamp(0, 1), flow)


def wear(images: Tensor) -> Tensor:
    """Another pen, paper or scanner: softer, fainter, greyer or grainier."""
    images = sometimes(0.25, blur(images), images)
    fade = uniform(images, 0, 0.25) * (random_field(images, 1, 5) + 1)
    images = sometimes(0.5, images * (1 - fade), images)
    greyed = torch.lerp(images, uniform(images, 0, 1), uniform(images, 0, 0.7))
    images = sometimes(0.6, greyed, images)
    return sometimes(0.6, grainy(images, 0.25), images).clamp(0, 1)


INK = Domain(Strokes, vary, SPOILERS, CONDITIONS, wear, in_bulk)
