"""The whole of params.yaml, checked at once."""

from typing import Any, Self

from pydantic import model_validator

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import BUILT_IN, General, at_budget, validate
from fuzzgan.networks.targets import TARGETS
from fuzzgan.paper.comparison import SeedSettings
from fuzzgan.paper.enhancement import EnhancementSettings
from fuzzgan.paper.inception import InceptionSettings
from fuzzgan.paper.method import PaperSettings
from fuzzgan.paper.retraining import ClosedLoopSettings, RepairSettings
from fuzzgan.paper.study.design import StudySettings
from fuzzgan.paper.study.detector import DetectorSettings
from fuzzgan.params import BuiltIn, built_in, own_subjects
from fuzzgan.searches.baselines.baseline import BaselineSettings
from fuzzgan.searches.baselines.registry import BASELINES
from fuzzgan.training.classifier import RetrainSettings
from fuzzgan.training.peers import PeerSettings


class Experiment(BuiltIn):
    """One of the paper's two."""

    paper: PaperSettings
    seeds: SeedSettings
    baselines: BaselineSettings
    study: StudySettings
    detector: DetectorSettings
    inception_score: InceptionSettings
    enhancement: EnhancementSettings
    retrain: RetrainSettings
    repair: RepairSettings
    closed_loop: ClosedLoopSettings
    witnesses: PeerSettings

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        self.paper.lambda2_by_layer(TARGETS[self.target.network].layers)
        if self.inception_score.images > self.samples.candidates:
            raise ValueError("inception_score.images is above samples.candidates")
        if self.baselines.strengths.keys() != BASELINES.keys():
            raise ValueError(f"baselines.strengths needs a list for each of {', '.join(BASELINES)}")
        return self


def check_params(params: dict[str, Any]) -> dict[str, Experiment]:
    """Each built-in subject's settings at the chosen budget, or an error that names bad keys."""
    sections = (*BUILT_IN, "own", "own_defaults")
    general = validate(General, {key: params[key] for key in params if key not in sections})
    if not own_subjects(params) and not general.subjects:
        raise FuzzGANError("Bad parameters:\n  subjects: name one, or add one under own")
    subjects = {}
    for name in general.subjects:
        if name not in BUILT_IN:
            raise FuzzGANError(
                f"Bad parameters:\n  subjects: {name!r} is not one of {', '.join(BUILT_IN)}. "
                "Your own are listed under own alone."
            )
        subjects[name] = built_in(
            Experiment, name, at_budget(params.get(name), general.budget, name)
        )
    return subjects
