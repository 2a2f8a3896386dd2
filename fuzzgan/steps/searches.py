"""The default search, as a run has trained it."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.coverage.ranges import Ranges
from fuzzgan.networks.weights import load_network
from fuzzgan.searches.refereed.aim import Aim
from fuzzgan.searches.refereed.editor import Editor
from fuzzgan.searches.refereed.one_pass import OnePassEditor
from fuzzgan.searches.refereed.search import EditOfGenerated, EditOfReal
from fuzzgan.searches.refereed.settings import RefereedSettings
from fuzzgan.searches.search import Search, Seeds, usable_seeds
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import File, Json, Load
from fuzzgan.steps.judges import TheReferee
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.models import Target
from fuzzgan.steps.warm_start import CleanGenerator


def require_same_target(trained: dict[str, Any], weights: Path, target: Classifier) -> None:
    if trained["target_fingerprint"] != target.fingerprint():
        raise FuzzGANError(f"{weights} was trained against another target. Train it again.")


class TrainedEdit:
    """It steers by the loss weights that it was trained with."""

    def __init__(
        self,
        trained: Annotated[dict[str, Any], Json("results/train_refereed.json")],
        weights: Annotated[Path, File("weights/refereed.safetensors")],
        target: Target,
        referee: TheReferee,
        generator: CleanGenerator,
        data: Data,
        machine: Machine,
    ) -> None:
        require_same_target(trained, weights, target)
        self.target, self.referee, self.generator, self.data = target, referee, generator, data
        self.editor = load_network((Editor, OnePassEditor), weights, machine)
        settings, steered = RefereedSettings(**trained["settings"]), target.for_steering(machine)
        self.aim = partial(Aim, steered, settings, trained["rare_neurons"])

    def of(self, seeds: Seeds, criterion: Criterion | None = None) -> Search:
        return EditOfReal(self.target, self.editor, self.aim(criterion), seeds)

    def search(self, criterion: Criterion | None = None, split: str = "validation") -> Search:
        """A run that starts from real images takes them from `split`."""
        if self.generator is None:
            images, names = getattr(self.data, split), self.data.names[split]
            return self.of(usable_seeds(images, self.target, self.referee, names), criterion)
        aim, referee = self.aim(criterion), self.referee.network
        return EditOfGenerated(self.target, self.editor, aim, self.generator, referee)


def _ranges(path: Annotated[Path, File("weights/ranges.safetensors")]) -> Ranges:
    return Ranges.load(path)


TheEdit = Annotated[TrainedEdit, Load(TrainedEdit)]
TheRanges = Annotated[Ranges, Load(_ranges)]
