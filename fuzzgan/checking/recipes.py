"""Choosing how to test a user's model, by the rules in docs/own-model.md."""

from dataclasses import dataclass
from math import prod
from typing import Any

import torch
from torch import Tensor

from fuzzgan.checking.examination import Examination
from fuzzgan.checking.settings import Policy, Recipe, RuleSettings, Start
from fuzzgan.core.compute import batch_size_for
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import changed, validate
from fuzzgan.data.images import to_float
from fuzzgan.networks.backbone import BackboneSettings
from fuzzgan.oracle.kinship import related
from fuzzgan.params import Fuzzing, own_sections

MIN_BATCH = 4
# How far paper strays from its level, the share of a rim that is paper, and of images with both.
PAPER_GRAIN, MIN_PLAIN_RIM, MIN_DRAWN = 0.06, 0.7, 0.75
# The area in which outlines differ from the usual one, as a share of their own.
MIN_OUTLINE_VARIETY = 0.3


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    start: Start
    reason: str
    effort: float
    settings: Fuzzing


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


def _recipe(found: Examination, rule: RuleSettings) -> Recipe:
    if rule.recipe != "auto":
        return rule.recipe
    small = max(found.target.shape[1:]) <= rule.max_drawing_side
    pixels = found.sample.pixels
    is_grey = bool((pixels == pixels[:, :1]).all())
    return "drawings" if small and is_grey and _on_paper(pixels, rule) else "photos"


def _start(found: Examination, recipe: Recipe, rule: RuleSettings) -> tuple[Start, str]:
    if rule.start == "generated" and not found.smallest_class:
        raise FuzzGANError("A generator needs training images of every class. Use --start real.")
    if rule.start != "auto":
        return rule.start, "you chose that"
    if recipe == "photos":
        return "real", "a generator cannot learn photos in minutes"
    enough = found.smallest_class >= rule.min_class_images
    return "generated" if enough else "real", (
        f"the smallest class has {found.smallest_class:,} training images, "
        f"and a generator needs {rule.min_class_images:,}"
    )


def _scaled(sections: dict[str, Any], effort: float, floors: dict[str, int]) -> dict[str, int]:
    changes = {}
    for key, floor in floors.items():
        section, _, name = key.partition(".")
        if not isinstance(usual := sections.get(section, {}).get(name), int):
            raise FuzzGANError(f"Bad parameters:\n  effort.floors: {key} is not a count")
        changes[key] = max(round(effort * usual), min(floor, usual))
    return changes


def _is_related(found: Examination, backbone: BackboneSettings) -> bool:
    import timm  # It takes seconds.

    if not timm.is_model(backbone.model):
        raise FuzzGANError(f"timm has no backbone called {backbone.model}.")
    with torch.device("meta"):
        return related(found.network.model, timm.create_model(backbone.model, num_classes=0))


def _unrelated_judges(
    found: Examination, settings: Fuzzing, spare: BackboneSettings
) -> dict[str, Any]:
    names = ["auditor"] if found.referee else ["referee", "auditor"]
    backbones = {name: getattr(settings, name).backbone for name in names}
    clashing = [name for name, own in backbones.items() if own and _is_related(found, own)]
    if clashing and (len(clashing) > 1 or _is_related(found, spare)):
        raise FuzzGANError(
            f"The {clashing[0]} would share the target's backbone. "
            f"Set {clashing[0]}.backbone to another family."
        )
    return {f"{name}.backbone": spare.model_dump() for name in clashing} | {
        f"{name}.learning_rate": settings.referee.learning_rate for name in clashing
    }


def make_plan(
    found: Examination, policy: Policy, params: dict[str, Any], budget: str, changes: dict[str, Any]
) -> Plan:
    """A costly model gets fewer steps, by its count of operations, so never by the clock."""
    recipe, limits = _recipe(found, policy.rule), policy.effort
    start, reason = _start(found, recipe, policy.rule)
    _, *sides = found.target.shape
    cost = found.gflops + limits.gflops_per_megapixel * prod(sides) / 1e6
    effort = min(1, limits.gflops[recipe] / cost)
    sections = own_sections(params, recipe, budget)
    cell = round(max(sides) / limits.cells[recipe])
    sized = {
        "refereed.edit.cell_pixels": min(max(2, cell), limits.max_cell_pixels),
        "refereed.batch_size": min(
            sections["refereed"]["batch_size"], max(MIN_BATCH, batch_size_for(sides) // 2)
        ),
    }
    sections = changed(changed(sections, _scaled(sections, effort, limits.floors) | sized), changes)
    judges = _unrelated_judges(found, validate(Fuzzing, sections), policy.spare_backbone)
    settings = validate(Fuzzing, changed(sections, judges))
    settings.refereed.lambda2_by_layer(found.target.layers)
    return Plan(recipe, start, reason, effort, settings)
