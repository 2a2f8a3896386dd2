"""Loading a trained method."""

from dataclasses import replace
from typing import Any

from fuzzgan.compute import Compute
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.data.images import Images
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import read_json
from fuzzgan.fuzzing.methods import Method, Seeds, paper_method, refereed_method, seeded_method
from fuzzgan.networks.editor import Editor
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.weights import load_network
from fuzzgan.target.adapter import fingerprint_of
from fuzzgan.target.model import Target
from fuzzgan.training.aim import Aim
from fuzzgan.training.settings import RefereedSettings
from fuzzgan.validity.judge import Judge
from fuzzgan.workflow.inputs import load_data
from fuzzgan.workflow.stage import Stage


def _training_of(stage: Stage, method: str, target: Target) -> dict[str, Any]:
    trained = dict(read_json(stage.result(f"train_{method}")))
    if trained["target_fingerprint"] != fingerprint_of(target):
        raise FuzzGANError(
            f"{stage.weights(method)} was trained against another target. Train it again."
        )
    return trained


def load_edit(
    stage: Stage, target: Target, compute: Compute, criterion: Criterion | None = None
) -> tuple[Editor, Aim]:
    """The edit steers by the weights that it was trained with."""
    trained = _training_of(stage, "refereed", target)
    aim = Aim(target, RefereedSettings(**trained["settings"]), trained["rare_neurons"], criterion)
    return load_network(Editor, stage.weights("refereed"), compute), aim


def usable_seeds(images: Images, target: Target, referee: Judge) -> Seeds:
    """An image that the target already gets wrong is no find of ours, however it is edited."""
    usable = (target.predict(images.pixels) == images.labels) & referee.passes(images)
    if not usable.any():
        raise FuzzGANError(
            f"None of {len(images):,} held-out images is both right by the model and passed by "
            "the referee, so there is nothing to edit. Use a larger --budget or more images."
        )
    return Seeds(images, usable.nonzero()[:, 0])


def for_steering(stage: Stage, target: Target, compute: Compute) -> Target:
    """A user's model may be costly, and steering needs only the direction of its gradient."""
    return target.for_training(compute) if stage.is_own else target


def load_method(
    stage: Stage,
    name: str,
    target: Target,
    referee: Judge,
    compute: Compute,
    criterion: Criterion | None = None,
    split: str = "validation",
) -> Method:
    """A run that starts from real images takes them from `split`."""
    if name == "paper":
        _training_of(stage, name, target)
        return paper_method(target, load_network(Generator, stage.weights("paper"), compute))
    editor, aim = load_edit(stage, for_steering(stage, target, compute), compute, criterion)
    if stage.starts_from_real():
        seeds = usable_seeds(getattr(load_data(stage), split), target, referee)
        method = seeded_method(seeds, editor, aim)
    else:
        generator = load_network(Generator, stage.weights("clean_generator"), compute)
        method = refereed_method(generator, referee.network, editor, aim)
    return replace(method, target=target)
