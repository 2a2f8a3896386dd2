"""The whole of params.yaml, checked at once."""

import re
from typing import Any, Self

from pydantic import model_validator

from fuzzgan.baselines.settings import BaselineSettings, SeedSettings
from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.data.settings import (
    LsunDownloadSettings,
    LsunPrepareSettings,
    MnistDownloadSettings,
    SplitSettings,
)
from fuzzgan.errors import FuzzGANError
from fuzzgan.evaluation.settings import (
    EnhancementSettings,
    InceptionSettings,
    RepairSettings,
    SampleSettings,
)
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.networks.settings import LAYERS, TargetSettings
from fuzzgan.own.settings import OwnSubject, Policy, Recipe
from fuzzgan.settings import General, Section, at_budget, changed, validate
from fuzzgan.study.settings import DetectorSettings, StudySettings
from fuzzgan.training.settings import (
    ClassifierSettings,
    GanSettings,
    JudgeSettings,
    PaperSettings,
    RefereedSettings,
    RetrainSettings,
    WarmStartSettings,
)
from fuzzgan.validity.settings import ValiditySettings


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
    retrain: RetrainSettings

    @model_validator(mode="after")
    def _judges_differ(self) -> Self:
        backbones = [judge.backbone for judge in (self.referee, self.auditor) if judge.backbone]
        if len(backbones) == 2 and len({b.model.partition(".")[0] for b in backbones}) == 1:
            raise ValueError("the referee and the auditor need different backbones")
        return self


class Subject(Fuzzing):
    """One of the paper's experiments."""

    split: SplitSettings
    target: TargetSettings
    train_target: ClassifierSettings
    paper: PaperSettings
    seeds: SeedSettings
    baselines: BaselineSettings
    study: StudySettings
    detector: DetectorSettings
    inception_score: InceptionSettings
    enhancement: EnhancementSettings
    repair: RepairSettings

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if self.inception_score.images > self.samples.candidates:
            raise ValueError("inception_score.images is above samples.candidates")
        return self


class Mnist(Subject):
    download: MnistDownloadSettings
    prepare: Section


class Lsun(Subject):
    download: LsunDownloadSettings
    prepare: LsunPrepareSettings


SUBJECTS: dict[str, type[Subject]] = {"mnist": Mnist, "lsun": Lsun}
# The subject whose settings each recipe starts from.
BASES: dict[Recipe, str] = {"drawings": "mnist", "photos": "lsun"}


def own_sections(params: dict[str, Any], recipe: Recipe, budget: str) -> dict[str, Any]:
    base = at_budget(params[BASES[recipe]], budget, BASES[recipe])
    changes = at_budget(params["own_defaults"][recipe], budget, f"own_defaults.{recipe}")
    return changed({name: base[name] for name in Fuzzing.model_fields}, changes)


def split_changes(changes: dict[str, Any], kind: type[Section]) -> tuple[dict[str, Any], ...]:
    """Those that belong to `kind`, and the others."""
    its = {k: v for k, v in changes.items() if str(k).partition(".")[0] in kind.model_fields}
    return its, {key: value for key, value in changes.items() if key not in its}


def own_policy(params: dict[str, Any], budget: str, changes: dict[str, Any]) -> Policy:
    defaults = {key: value for key, value in params["own_defaults"].items() if key not in BASES}
    return validate(Policy, changed(at_budget(defaults, budget, "own_defaults"), changes))


def own_subjects(params: dict[str, Any]) -> dict[str, OwnSubject]:
    if not isinstance(listed := params.get("own"), dict):
        raise FuzzGANError("Bad parameters:\n  own: give subjects by name, or {} for none")
    for name in listed:
        if (
            name in SUBJECTS
            or not isinstance(name, str)
            or not re.fullmatch(r"\w+", name, re.ASCII)
        ):
            raise FuzzGANError(
                f"Bad parameters:\n  own: call {name!r} by letters, digits and _, "
                f"and not {' or '.join(SUBJECTS)}"
            )
    return {name: validate(OwnSubject, subject, "own", name) for name, subject in listed.items()}


def check_params(params: dict[str, Any]) -> dict[str, Subject]:
    """Each built-in subject's settings at the chosen budget, or an error that names bad keys."""
    sections = (*SUBJECTS, "own", "own_defaults")
    general = validate(General, {key: params[key] for key in params if key not in sections})
    if not own_subjects(params) and not general.subjects:
        raise FuzzGANError("Bad parameters:\n  subjects: name one, or add one under own")
    subjects = {}
    for name in general.subjects:
        if name not in SUBJECTS:
            raise FuzzGANError(
                f"Bad parameters:\n  subjects: {name!r} is not one of {', '.join(SUBJECTS)}. "
                "Your own are listed under own alone."
            )
        subject = validate(SUBJECTS[name], at_budget(params.get(name), general.budget, name), name)
        for method in (subject.paper, subject.refereed):
            method.lambda2_by_layer(LAYERS[subject.target.network])
        subjects[name] = subject
    return subjects
