"""The whole of params.yaml, checked at once."""

from typing import Any, Self

from pydantic import model_validator

from fuzzgan.baselines.settings import BaselineSettings, SeedSettings
from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.data.settings import DownloadSettings, SplitSettings
from fuzzgan.errors import FuzzGANError
from fuzzgan.evaluation.settings import (
    EnhancementSettings,
    InceptionSettings,
    RepairSettings,
    SampleSettings,
)
from fuzzgan.fuzzing.settings import FuzzSettings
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

# Each subject's target, by the names of its layers.
SUBJECTS = {"mnist": ("conv1", "pool1", "conv2", "pool2", "logits", "softmax")}


class Subject(Section):
    download: DownloadSettings
    split: SplitSettings
    target: ClassifierSettings
    judges: JudgeSettings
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
        return self


def check_params(params: dict[str, Any]) -> dict[str, Subject]:
    """Each subject's settings at the chosen budget, or an error that names every bad key."""
    general = validate(General, {key: params[key] for key in params if key not in SUBJECTS})
    subjects = {}
    for name in general.subjects:
        if name not in SUBJECTS:
            raise FuzzGANError(
                f"Bad parameters:\n  subjects: {name!r} is not one of {', '.join(SUBJECTS)}"
            )
        subject = validate(Subject, at_budget(params.get(name), general.budget, name), name)
        for method in (subject.paper, subject.refereed):
            method.lambda2_by_layer(SUBJECTS[name])
        subjects[name] = subject
    return subjects
