"""Choosing how to test a user's model, by the rules in docs/guide.md."""

from dataclasses import dataclass
from math import prod
from typing import Any

from fuzzgan.checking.conditions import scaled_bounds
from fuzzgan.checking.examination import Examination
from fuzzgan.checking.settings import Policy, Recipe, RuleSettings, Start
from fuzzgan.core.compute import batch_size_for
from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.settings import at_budget, changed, validate
from fuzzgan.data.images import is_grey
from fuzzgan.networks.backbone import BackboneSettings
from fuzzgan.oracle.kinship import is_related
from fuzzgan.params import FROM_REAL, Fuzzing, Own, own_sections

MIN_BATCH = 4
UNLIMITED = 10**9
# The sections that each search does not read.
NOT_FOR = {
    "conditions": ("referee", "auditor", "validity", "gan", "warm_start", "refereed", "samples"),
    "edit": ("conditions", "oracle", "compare"),
}


@dataclass(frozen=True)
class Plan:
    start: Start
    reason: str
    effort: float
    settings: Own
    notes: list[str]


def _start(found: Examination, recipe: Recipe, rule: RuleSettings) -> tuple[Start, str]:
    if found.search == "conditions":
        return "real", "it needs no training, and names each cause"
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


def _unrelated_judges(
    found: Examination, settings: Fuzzing, spare: BackboneSettings
) -> dict[str, Any]:
    names = ["auditor"] if found.referee else ["referee", "auditor"]
    backbones = {name: getattr(settings, name).backbone for name in names}
    clashing = [
        name for name, own in backbones.items() if own and is_related(found.network.model, own)
    ]
    if clashing and (len(clashing) > 1 or is_related(found.network.model, spare)):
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
    recipe, limits = found.recipe, policy.effort
    start, reason = _start(found, recipe, policy.rule)
    _, *sides = found.target.shape
    cost = found.gflops + limits.gflops_per_megapixel * prod(sides) / 1e6
    effort = min(1, limits.gflops[recipe] / cost)
    sections = own_sections(params, recipe, budget)
    if (recipe, start) == ("drawings", "real"):
        sections = changed(
            sections, at_budget(params["own_defaults"][FROM_REAL], budget, FROM_REAL)
        )
    cell = round(max(sides) / limits.cells[recipe])
    sized = {
        "refereed.edit.cell_pixels": min(max(2, cell), limits.max_cell_pixels),
        "refereed.batch_size": min(
            sections["refereed"]["batch_size"], max(MIN_BATCH, batch_size_for(sides) // 2)
        ),
    }
    if found.search == "conditions":  # Its budget follows the number of photos.
        sized |= {"fuzz.min_tests": 0, "fuzz.max_tests": UNLIMITED, "fuzz.max_attempts": UNLIMITED}
    bounds = sections["conditions"]["bounds"]
    bounds |= scaled_bounds(recipe, bounds, min(sides) / limits.bound_sides[recipe])
    if recipe == "photos" and is_grey(found.sample.pixels):
        bounds |= {"warmth": None, "saturation": None}
    sections = changed(changed(sections, _scaled(sections, effort, limits.floors) | sized), changes)
    settings, notes = validate(Own, sections), []
    if found.search == "edit":
        settings.refereed.lambda2_by_layer(found.target.layers)
        settings = validate(
            Own, changed(sections, _unrelated_judges(found, settings, policy.spare_backbone))
        )
    if idle := [key for key in changes if str(key).partition(".")[0] in NOT_FOR[found.search]]:
        other = "edit" if found.search == "conditions" else "conditions"
        notes.append(f"{some(idle)} will have no effect without --search {other}.")
    return Plan(start, reason, effort, settings, notes)
