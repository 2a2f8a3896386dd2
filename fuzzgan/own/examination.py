"""A user's model and data, loaded, fitted to each other and checked."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Images, to_float
from fuzzgan.data.own_store import decode_all
from fuzzgan.data.selection import Selection, has_splits, select_all, split_up
from fuzzgan.errors import FuzzGANError, some
from fuzzgan.networks.weights import fingerprint
from fuzzgan.own.settings import OwnSubject, Policy
from fuzzgan.target import preflight
from fuzzgan.target.accuracy import check_accuracy
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.fitting import choose_size, fit, published
from fuzzgan.target.layers import find_layers
from fuzzgan.target.loading import load_model
from fuzzgan.target.model import Target
from fuzzgan.target.settings import ModelSettings
from fuzzgan.validity.supplied import SuppliedJudge

PROBE_IMAGES = 4
SIZE_SAMPLE = 50


@dataclass(frozen=True)
class Examination:
    subject: OwnSubject
    splits: dict[str, Selection]
    network: Adapter
    target: Target
    referee: Adapter | None
    sample: Images
    accuracy: float
    gflops: float
    notes: list[str]

    @property
    def classes(self) -> list[str]:
        return self.splits["train"].classes

    @property
    def is_grey(self) -> bool:
        return bool((self.sample.pixels == self.sample.pixels[:, :1]).all())

    @property
    def smallest_class(self) -> int:
        return int(np.bincount(self.splits["train"].labels, minlength=len(self.classes)).min())


def fit_to(settings: ModelSettings, model: nn.Module, images: Selection) -> tuple[Adapter, Tensor]:
    """The adapter for these images, and a few of them to probe it with."""
    sample = images[: 0 if settings.size else SIZE_SAMPLE]
    sizes = [size for _, size in sample.decode(lambda image: (image.height, image.width))]
    size = choose_size(settings, model, sizes)
    few = decode_all(images[:PROBE_IMAGES], (3, *size), settings.resize == "crop")
    network = fit(settings, model, size, probe := to_float(few.pixels), len(images.classes))
    preflight.check_outputs(network, probe)
    return network, probe


def _referee(settings: ModelSettings, model: nn.Module, target: Adapter, probe: Tensor) -> Adapter:
    """What the user has not said of it is as for the target."""
    if fingerprint(model) == fingerprint(target.model):
        raise FuzzGANError("It is the target itself, and would confirm none of its errors.")
    usual = {} if published(settings, model) else target.preprocessing.model_dump()
    inherited = {key: getattr(settings, key) or usual.get(key) for key in ("mean", "std")}
    size = choose_size(settings, model, [target.preprocessing.size])
    network = fit(settings.model_copy(update=inherited), model, size, probe, target.classes)
    SuppliedJudge(network, target.classes)
    preflight.check_outputs(network, probe)
    preflight.check_gradients(network, probe)
    return network


def _notes(subject: OwnSubject, images: Selection, network: Adapter, target: Target) -> list[str]:
    notes = []
    if not has_splits(images):
        notes.append(
            "The data has no held-out split, so one was cut from it. If the model was trained on "
            "those images, its accuracy here is too high."
        )
    if skipped := images.listing.skipped:
        notes.append(f"Left out, as no labelled images: {some(skipped, 4)}.")
    usual = tuple(published(subject, network.model).get("input_size", ())[1:])
    if usual and not subject.size and usual != network.preprocessing.size:
        notes.append(
            f"The images keep their own size. If you trained at timm's, give --size {usual[0]}."
        )
    if len(target.layers) == 1:
        notes.append("The model has no inner modules to watch, so coverage counts only its logits.")
    return notes


def examine(
    subject: OwnSubject, policy: Policy, root: Path, given: dict[str, nn.Module], compute: Compute
) -> Examination:
    """`given` holds the "target" and "referee" that came as objects. Nothing is written."""
    limits = policy.check
    images = select_all(root / Path(subject.data).expanduser(), subject.classes, policy.reading)
    splits = split_up(images, policy.reading)
    mixed = splits["validation"] + splits["test"] + splits["train"]
    network, probe = fit_to(subject, load_model(subject, root, given.get("target")), mixed)
    preflight.check_classes(network, images.classes)
    preflight.check_gradients(network, probe)
    layers, gflops = find_layers(network, probe, subject.layers), preflight.gflops(network, probe)
    shape = network.preprocessing.shape
    decoded = decode_all(mixed[: limits.decoded_images], shape, subject.resize == "crop")
    affordable = min(limits.images, int(limits.gflops / max(gflops, 1e-9)))
    held_out = len(mixed) - len(splits["train"])
    sample = decoded[: max(min(affordable, held_out), limits.min_images)]
    accuracy = check_accuracy(network.to(compute.device), sample, images.classes, limits)
    referee = None
    if subject.referee:
        try:
            model = load_model(subject.referee, root, given.get("referee"))
            referee = _referee(subject.referee, model, network, probe).to(compute.device)
            check_accuracy(referee, sample, [*images.classes, "none"][: referee.classes], limits)
        except FuzzGANError as error:
            raise FuzzGANError(f"The referee (its options start --referee-): {error}") from error
    target = Target(network, layers, shape)
    notes = _notes(subject, images, network, target)
    return Examination(subject, splits, network, target, referee, sample, accuracy, gflops, notes)
