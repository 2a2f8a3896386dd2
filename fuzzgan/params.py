"""The whole of params.yaml, checked at once."""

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
from fuzzgan.settings import General, Section, at_budget, validate
from fuzzgan.training.settings import (
    ClassifierSettings,
    GanSettings,
    JudgeSettings,
    PaperSettings,
    RefereedSettings,
    WarmStartSettings,
)
from fuzzgan.validity.settings import ValiditySettings


class Subject(Section):
    split: SplitSettings
    target: TargetSettings
    train_target: ClassifierSettings
    referee: JudgeSettings
    auditor: JudgeSettings
    validity: ValiditySettings
    gan: GanSettings
    warm_start: WarmStartSettings
    paper: PaperSettings
    refereed: RefereedSettings
    coverage: CoverageSettings
    fuzz: FuzzSettings
    samples: SampleSettings
    seeds: SeedSettings
    baselines: BaselineSettings
    inception_score: InceptionSettings
    enhancement: EnhancementSettings
    retrain: ClassifierSettings
    repair: RepairSettings

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if self.inception_score.images > self.samples.candidates:
            raise ValueError("inception_score.images is above samples.candidates")
        backbones = [judge.backbone for judge in (self.referee, self.auditor) if judge.backbone]
        if len(backbones) == 2 and len({b.model.partition(".")[0] for b in backbones}) == 1:
            raise ValueError("the referee and the auditor need different backbones")
        return self


class Mnist(Subject):
    download: MnistDownloadSettings
    prepare: Section


class Lsun(Subject):
    download: LsunDownloadSettings
    prepare: LsunPrepareSettings


SUBJECTS: dict[str, type[Subject]] = {"mnist": Mnist, "lsun": Lsun}


def check_params(params: dict[str, Any]) -> dict[str, Subject]:
    """Each subject's settings at the chosen budget, or an error that names every bad key."""
    general = validate(General, {key: params[key] for key in params if key not in SUBJECTS})
    subjects = {}
    for name in general.subjects:
        if name not in SUBJECTS:
            raise FuzzGANError(
                f"Bad parameters:\n  subjects: {name!r} is not one of {', '.join(SUBJECTS)}"
            )
        subject = validate(SUBJECTS[name], at_budget(params.get(name), general.budget, name), name)
        for method in (subject.paper, subject.refereed):
            method.lambda2_by_layer(LAYERS[subject.target.network])
        subjects[name] = subject
    return subjects
