"""Telling drawings from photos, and which search suits them."""

from collections.abc import Callable

import torch
from torch import Tensor

from fuzzgan.checking.settings import Recipe, RuleSettings, SearchName
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Shape, is_grey, to_float
from fuzzgan.data.pictures import Framing
from fuzzgan.reading.decoding import decode_all
from fuzzgan.reading.selection import Selection

# How far paper strays from its level, the share of a rim that is paper, and of images with both.
PAPER_GRAIN, MIN_PLAIN_RIM, MIN_DRAWN = 0.06, 0.7, 0.75
# The area in which outlines differ from the usual one, as a share of their own.
MIN_OUTLINE_VARIETY = 0.3


SAMPLE = 400


def _on_paper(pixels: Tensor, rule: RuleSettings) -> bool:
    """Whether most images are marks on a ground that is dark or light, and the same all round.

    A face has no plain ground. An X-ray has one, but not on every side. A scan of a head has one
    all round, but much the same outline in every image.
    """
    images = to_float(pixels[:, 0])
    sides = [images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]]
    paper = (rim := torch.cat(sides, 1)).median(1, keepdim=True).values
    plain_rim, plain = (
        ((values - paper).abs() <= PAPER_GRAIN).float().mean(1)
        for values in (rim, images.flatten(1))
    )
    is_extreme = (paper[:, 0] - 0.5).abs() >= 0.15
    drawn = is_extreme & (plain_rim >= MIN_PLAIN_RIM) & (plain >= rule.min_paper_share)
    marks = (images.flatten(1) - paper).abs() > 2 * PAPER_GRAIN
    unusual = (marks != (marks.float().mean(0) > 0.5)).sum() / marks.sum().clamp_min(1)
    return bool(drawn.float().mean() >= MIN_DRAWN and unusual >= MIN_OUTLINE_VARIETY)


def recipe_for(images: Selection, shape: Shape, framing: Framing, rule: RuleSettings) -> Recipe:
    if rule.recipe != "auto":
        return rule.recipe
    if max(shape[1:]) > rule.max_drawing_side:
        return "photos"
    pixels = decode_all(images.mixed()[:SAMPLE], shape, framing).pixels
    return "drawings" if is_grey(pixels) and _on_paper(pixels, rule) else "photos"


def search_for(
    recipe: Recipe, rule: RuleSettings, asks_for_conditions: bool, can_edit: Callable[[], bool]
) -> SearchName:
    """To say where the edit starts is to ask for the edit."""
    if rule.start != "auto" and (rule.search == "conditions" or asks_for_conditions):
        raise FuzzGANError("--start is for the trained edit. Leave it out to search by conditions.")
    if rule.search != "auto":
        return rule.search
    is_open = rule.start == "auto"
    by_conditions = asks_for_conditions or (is_open and (recipe == "photos" or not can_edit()))
    return "conditions" if by_conditions else "edit"
