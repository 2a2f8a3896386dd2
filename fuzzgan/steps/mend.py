"""What a repair takes from a run, or from one of the paper's subjects."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any

from fuzzgan.checking.conditions import DOMAINS, ConditionSettings, scaled_bounds
from fuzzgan.checking.settings import Recipe
from fuzzgan.classifiers.stored import Code
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute
from fuzzgan.core.files import read_json
from fuzzgan.core.settings import changed, default_params, validate
from fuzzgan.data.images import Dataset
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.params import BASES, own_sections
from fuzzgan.repair.mending import Workshop
from fuzzgan.repair.practice import Practice
from fuzzgan.repair.settings import MendSettings
from fuzzgan.steps.conditions_search import moves_of
from fuzzgan.steps.inputs import Inspected
from fuzzgan.steps.job import Given, Job, Json, Load
from fuzzgan.steps.models import UsersCode


@dataclass(frozen=True)
class Regimen:
    """Plain data, so that it can be sent to another process."""

    recipe: Recipe
    conditions: ConditionSettings
    settings: MendSettings
    favour: dict[tuple[str, float], float]
    code: Code

    def practice(self) -> Practice:
        moves = moves_of(self.conditions, {"recipe": self.recipe}, self.code)
        favour = [self.favour.get((m.condition.name, m.strength(LEVELS)), 1) for m in moves]
        return Practice(DOMAINS[self.recipe], moves, self.settings.practice, favour)


def _favour(facts: dict[str, Any], validation: int) -> dict[tuple[str, float], float]:
    """Each move's part in the diagnosis's causes, with a mean of 1. Test photos have no say."""
    faults = zip(facts["broken"], facts["changes"], strict=True)
    parts = Counter(move for row, change in faults if row < validation for move, _ in change)
    usual = (parts.total() + 1) / len(facts["moves"])
    return {
        (move["name"], move["strengths"][-1]): (1 + (parts[number] + 1) / (usual + 1)) / 2
        for number, move in enumerate(facts["moves"])
    }


def _regimen(
    job: Annotated[Job, Given(lambda job: job, ("own_defaults",))],
    inspected: Inspected,
    manifest: Annotated[dict[str, Any], Json("data.json")],
    code: UsersCode,
) -> Regimen:
    """Today's defaults stand in for what the run has not stored, or stored for an older repair."""
    by_subject: dict[str, Recipe] = {subject: recipe for recipe, subject in BASES.items()}
    recipe, params = (
        inspected.get("recipe") or by_subject[job.subject],
        job.params or default_params(),
    )
    usual = own_sections(params, recipe, job.general.budget)
    sections = {name: usual[name] for name in ("conditions", "retrain")}
    sides = manifest.get("shape", [1, manifest.get("side", 28)])[1:]
    scale = min(sides) / params["own_defaults"]["effort"]["bound_sides"][recipe]
    bounds = sections["conditions"]["bounds"]
    bounds |= scaled_bounds(recipe, bounds, scale)
    for name, default in sections.items():
        path = job.folders.work / "settings" / f"{name}.json"
        if inspected and path.exists() and (stored := read_json(path)).keys() == default.keys():
            sections[name] = stored
    sections, facts = changed(sections, job.changes), job.folders.work / "results/conditions.json"
    is_diagnosed = inspected.get("search") == "conditions"
    return Regimen(
        recipe,
        validate(ConditionSettings, sections["conditions"], "conditions"),
        validate(MendSettings, sections["retrain"], "retrain"),
        _favour(read_json(facts), manifest["images"]["validation"]) if is_diagnosed else {},
        code,
    )


TheRegimen = Annotated[Regimen, Load(_regimen)]


def workshop(
    regimen: Regimen, inspected: dict[str, Any], data: Dataset, target: WhiteBox, compute: Compute
) -> Workshop:
    practice, effort = regimen.practice(), inspected.get("effort", 1)
    return Workshop(target, data, practice, regimen.conditions, regimen.settings, effort, compute)
