"""The sections of params.yaml that a run takes, and the defaults for a user's own subject."""

import re
from typing import Any, Self

from pydantic import create_model, model_validator

from fuzzgan.checking.conditions import ConditionSettings
from fuzzgan.checking.settings import OwnSubject, Policy, Recipe
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import BUILT_IN, Section, at_budget, changed, validate
from fuzzgan.coverage.registry import CoverageSettings
from fuzzgan.coverage.tracker import FuzzSettings
from fuzzgan.data.datasets import SplitSettings
from fuzzgan.downloads.registry import DOWNLOADS, PREPARATIONS
from fuzzgan.networks.targets import TARGETS, TargetSettings
from fuzzgan.oracle.distances import ValiditySettings
from fuzzgan.oracle.originals import OracleSettings
from fuzzgan.oracle.training import JudgeSettings
from fuzzgan.repair.settings import MendSettings
from fuzzgan.scoring.samples import SampleSettings
from fuzzgan.scoring.verdicts import CompareSettings
from fuzzgan.searches.gan.settings import GanSettings, WarmStartSettings
from fuzzgan.searches.refereed.settings import RefereedSettings
from fuzzgan.training.classifier import ClassifierSettings


class Fuzzing(Section):
    """What it takes to test a target."""

    referee: JudgeSettings
    auditor: JudgeSettings
    validity: ValiditySettings
    gan: GanSettings
    warm_start: WarmStartSettings
    refereed: RefereedSettings
    coverage: CoverageSettings
    fuzz: FuzzSettings
    samples: SampleSettings

    @model_validator(mode="after")
    def _judges_differ(self) -> Self:
        backbones = [judge.backbone for judge in (self.referee, self.auditor) if judge.backbone]
        if len(backbones) == 2 and len({b.model.partition(".")[0] for b in backbones}) == 1:
            raise ValueError("the referee and the auditor need different backbones")
        return self


class Own(Fuzzing):
    """A user's subject, which may be searched in either way."""

    conditions: ConditionSettings
    compare: CompareSettings
    oracle: OracleSettings
    retrain: MendSettings


class BuiltIn(Fuzzing):
    """MNIST or LSUN, with a target that is trained here. See `built_in` for the first two."""

    download: Section
    prepare: Section
    split: SplitSettings
    target: TargetSettings
    train_target: ClassifierSettings

    @model_validator(mode="after")
    def _layers_agree(self) -> Self:
        self.refereed.lambda2_by_layer(TARGETS[self.target.network].layers)
        return self


def built_in[S: BuiltIn](kind: type[S], subject: str, sections: Any) -> S:
    fields: dict[str, Any] = {"download": DOWNLOADS[subject], "prepare": PREPARATIONS[subject]}
    return validate(create_model(subject, __base__=kind, **fields), sections, subject)


# The subject whose settings each recipe starts from.
BASES: dict[Recipe, str] = {"drawings": "mnist", "photos": "lsun"}
# Further changes, for drawings that are edits of real ones.
FROM_REAL = "drawings_from_real"


def own_sections(params: dict[str, Any], recipe: Recipe, budget: str) -> dict[str, Any]:
    base = at_budget(params[BASES[recipe]], budget, BASES[recipe])
    changes = at_budget(params["own_defaults"][recipe], budget, f"own_defaults.{recipe}")
    shared = at_budget(params["own_defaults"]["both"], budget, "own_defaults.both")
    return changed({name: base[name] for name in Fuzzing.model_fields} | shared, changes)


def own_policy(params: dict[str, Any], budget: str, changes: dict[str, Any]) -> Policy:
    defaults = {
        key: value
        for key, value in params["own_defaults"].items()
        if key not in (*BASES, FROM_REAL, "both")
    }
    return validate(Policy, changed(at_budget(defaults, budget, "own_defaults"), changes))


def own_subjects(params: dict[str, Any]) -> dict[str, OwnSubject]:
    if not isinstance(listed := params.get("own"), dict):
        raise FuzzGANError("Bad parameters:\n  own: give subjects by name, or {} for none")
    for name in listed:
        if (
            name in BUILT_IN
            or not isinstance(name, str)
            or not re.fullmatch(r"\w+", name, re.ASCII)
        ):
            raise FuzzGANError(
                f"Bad parameters:\n  own: call {name!r} by letters, digits and _, "
                f"and not {' or '.join(BUILT_IN)}"
            )
    return {name: validate(OwnSubject, subject, "own", name) for name, subject in listed.items()}
