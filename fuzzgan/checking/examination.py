"""A user's model and data, loaded, fitted to each other and checked."""

from dataclasses import dataclass
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fuzzgan.checking.kinds import recipe_for, search_for
from fuzzgan.checking.matching import match_classes
from fuzzgan.checking.settings import OwnSubject, Policy, Recipe, SearchName
from fuzzgan.classifiers import preflight
from fuzzgan.classifiers.accuracy import CheckSettings, check_accuracy, settle_head
from fuzzgan.classifiers.adapter import Adapter, UsersModel
from fuzzgan.classifiers.fitting import choose_framing, choose_size, fit, inheriting
from fuzzgan.classifiers.heads import likely_heads, only_head
from fuzzgan.classifiers.layers import find_layers
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.opaque import Opaque, is_identified
from fuzzgan.classifiers.published import published
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.classifiers.white_box import WhiteBox, predict
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Images, Shape, to_float
from fuzzgan.data.pictures import Framing
from fuzzgan.networks.weights import fingerprint
from fuzzgan.oracle.supplied import SuppliedJudge
from fuzzgan.reading.decoding import decode_all
from fuzzgan.reading.near_copies import near_copies
from fuzzgan.reading.notes import data_notes, reading_notes
from fuzzgan.reading.selection import Selection, select_all
from fuzzgan.reading.splits import Splits, split_up

PROBE_IMAGES = 4
SIZE_SAMPLE = 50
MAX_SAMPLE_BYTES = 500_000_000


@dataclass(frozen=True)
class Examination:
    """`accuracy` is None for images without labels."""

    subject: OwnSubject
    recipe: Recipe
    search: SearchName
    is_imagenet: bool
    splits: Splits
    framing: Framing
    network: Adapter
    weights_key: str | None
    target: WhiteBox
    referee: Adapter | None
    sample: Images
    accuracy: float | None
    gflops: float
    notes: list[str]

    @property
    def classes(self) -> list[str]:
        return self.splits["train"].classes

    @property
    def smallest_class(self) -> int:
        return int(np.bincount(self.splits["train"].labels, minlength=len(self.classes)).min())


def fit_to(
    settings: ModelSettings, model: nn.Module, images: Selection, device: torch.device
) -> tuple[Adapter, Framing, Tensor]:
    """The adapter and framing for these images, and a few of them to probe it with."""
    sample = images[: 0 if settings.size and not published(model).cropping else SIZE_SAMPLE]
    sizes = [size for _, size in sample.decode(lambda image: (image.height, image.width))]
    framing = choose_framing(settings, model, size := choose_size(settings, model, sizes), sizes)
    probe = to_float(decode_all(images[:PROBE_IMAGES], (3, *size), framing).pixels, device)
    # Numbered labels may start at 1, or have gaps.
    counts = len(images.classes), len(np.unique(images.labels)), len(images.classes) - 1
    choose = partial(likely_heads, classes=counts, name=settings.output)
    network = fit(settings, model, size, probe, choose)
    preflight.check_outputs(network, probe)
    return network, framing, probe


def _referee(settings: ModelSettings, model: nn.Module, target: Adapter, probe: Tensor) -> Adapter:
    """What the user has not said of it is as for the target."""
    if is_identified(model) and fingerprint(model) == fingerprint(target.model):
        raise FuzzGANError("It is the target itself, and would confirm none of its errors.")
    size = choose_size(settings, model, [target.preprocessing.size])
    counts = target.classes, target.classes + 1
    choose = partial(likely_heads, classes=counts, name=settings.output)
    network = fit(inheriting(settings, model, target.preprocessing), model, size, probe, choose)
    SuppliedJudge(network, target.classes)
    preflight.check_outputs(network, probe)
    return network


def _model_notes(subject: OwnSubject, network: Adapter, target: WhiteBox) -> list[str]:
    notes = []
    usual = published(network.model).size
    if usual and not subject.size and usual != network.preprocessing.size:
        notes.append(
            f"The images keep their size. If you trained at the usual one, give --size {usual[0]}."
        )
    if isinstance(network.model, Opaque):
        notes.append("The model gives only scores, so coverage counts only those.")
    elif len(target.layers) == 1:
        notes.append("The model has no inner modules to watch, so coverage counts only its logits.")
    return notes


def _decode_some(
    splits: Splits, shape: Shape, framing: Framing, limits: CheckSettings
) -> tuple[Splits, Images]:
    """Held-out images first. Data so small that all is decoded also loses its near copies now."""
    if (
        len(every := splits.joined) > limits.decoded_images
        or len(every) * prod(shape) > MAX_SAMPLE_BYTES
    ):
        mixed = splits["validation"] + splits["test"] + splits["train"]
        return splits, decode_all(mixed[: max(limits.images, limits.min_images)], shape, framing)
    copies = near_copies(splits, decoded := decode_all(every, shape, framing))
    rows = np.roll(np.arange(len(every)), -len(splits["train"]))
    kept = torch.from_numpy(rows[~np.isin(rows, list(copies))])
    return splits.without(copies).require_enough(), decoded[kept]


def _label_names(images: Selection) -> list[str]:
    """What to put in another order. Names that only stand for numbered labels would not do."""
    labels = {label for part in images.listing.parts for label in {*part.labels}}
    if images.listing.numbered and not labels <= {*images.classes}:
        numbers = images.labelled(None, len(images.classes)).classes
        return numbers + [str(n) for n in range(len(numbers), len(images.classes))]
    return images.classes


def _select(path: Path, classes: list[str] | None, policy: Policy) -> Selection:
    """Folders with the names of splits are classes if the user lists them as such."""
    images = select_all(path, None, policy.reading, labelled=False)
    folders = {name.partition("/")[0] for part in images.listing.parts for name in part.names[:1]}
    if not images.listing.labelled and folders <= {*(classes or ())}:
        return select_all(path, classes, policy.reading)
    return images.labelled(classes) if classes and images.listing.labelled else images


def _require_classes(images: Selection, network: Adapter, trains: bool) -> None:
    if len(images.classes) < 2 or (trains and len(np.unique(images.labels)) < 2):
        raise FuzzGANError(
            f"All the images in {images.path} have one label or none, so nothing gives their "
            "classes. Put them in a folder for each class, or give a CSV file. To test them "
            "without labels, give the folder that holds them, and --search conditions."
        )
    preflight.check_classes(network, images.classes)


def _stored(shape: Shape, framing: Framing, size: tuple[int, int] | None) -> tuple[Shape, Framing]:
    """The same view, with more pixels if `size` has more."""
    if not size or prod(size) <= prod(shape[1:]):
        return shape, framing
    sides = zip(framing.scaled, size, shape[1:], strict=True)
    scaled = tuple(round(side * new / old) for side, new, old in sides)
    return (shape[0], *size), framing.model_copy(update={"scaled": scaled})


def examine(
    subject: OwnSubject,
    policy: Policy,
    root: Path,
    given: dict[str, Any],
    compute: Compute,
    at_least: tuple[int, int] | None = None,
) -> Examination:
    """`given` holds the "target" and "referee" that came as objects. Nothing is written.

    Images are kept at the model's size, or `at_least` that which another model takes.
    """
    limits, device = policy.check, compute.device
    images = _select(root / Path(subject.data).expanduser(), subject.classes, policy)
    loaded = load_model(subject, root, given.get("target"), device)
    network, framing, probe = fit_to(subject, loaded.model, images.mixed(), device)
    shape, framing = _stored(network.preprocessing.shape, framing, at_least)
    recipe = recipe_for(images, shape, framing, policy.rule)
    keys = {str(key) for key in subject.set} - {"conditions.minutes"}
    asked = bool(subject.conditions) or any(key.startswith("conditions") for key in keys)
    can_edit = partial(preflight.has_gradients, network, probe)
    trains = (search := search_for(recipe, policy.rule, asked, can_edit)) == "edit"
    matched = match_classes(images, subject.classes, network.classes, published(loaded.model))
    _require_classes(images := matched.images, network, trains)
    splits = split_up(images, policy.reading, trains)
    splits, decoded = _decode_some(splits, shape, framing, limits)
    held_out = splits["validation"] + splits["test"]
    if trains:
        preflight.check_gradients(network, probe)
    gflops = preflight.gflops(network, probe) if trains else 0
    # By their size, so that every form of one network is scored on the same images.
    affordable = min(limits.images, int(1e6 * limits.megapixels / prod(shape[1:])))
    sample = decoded[: max(min(affordable, len(held_out)), limits.min_images)]
    notes, referee, accuracy = loaded.notes + [matched.note] * bool(matched.note), None, None
    if not images.listing.labelled:
        network.heads = [only_head(network.heads)]
        sample = Images(sample.pixels, predict(network, sample.pixels))
    else:
        notes += settle_head(network, sample)
        try:
            accuracy = check_accuracy(network, sample, _label_names(images), limits)
        except FuzzGANError as error:
            raise FuzzGANError("\n".join([str(error), *notes, *reading_notes(images)])) from None
    if subject.referee:
        try:
            judge = load_model(subject.referee, root, given.get("referee"), device)
            referee = _referee(subject.referee, judge.model, network, probe)
            if trains:
                preflight.check_gradients(referee, probe)
            notes += [f"Referee: {note}" for note in judge.notes + settle_head(referee, sample)]
            check_accuracy(referee, sample, [*images.classes, "none"][: referee.classes], limits)
        except FuzzGANError as error:
            raise FuzzGANError(f"The referee (its options start --referee-): {error}") from error
    target = UsersModel(network, find_layers(network, probe, subject.layers), shape)
    notes += data_notes(images, splits) + _model_notes(subject, network, target)
    return Examination(
        subject=subject,
        recipe=recipe,
        search=search,
        is_imagenet=matched.is_imagenet,
        splits=splits,
        framing=framing,
        network=network,
        weights_key=loaded.weights_key,
        target=target,
        referee=referee,
        sample=sample,
        accuracy=accuracy,
        gflops=gflops,
        notes=notes,
    )
