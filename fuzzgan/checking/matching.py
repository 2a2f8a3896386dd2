"""Matching the data's labels to a model's outputs, where they are not simply all its classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fuzzgan.classifiers.published import Published
from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.reading.imagenet import CLASSES, imagenet_names, imagenet_outputs, plain_name
from fuzzgan.reading.selection import Selection

UNLABELLED = (
    "The images have no labels, so the model's own answer on each original is taken for its label. "
    "A fault is then a changed answer, and the original's may have been the wrong one."
)


@dataclass(frozen=True)
class Matched:
    images: Selection
    is_imagenet: bool = False
    note: str = ""


def _distinct(names: Sequence[str]) -> list[str]:
    """ImageNet has two classes called crane."""
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({n})" for n, name in enumerate(names)]


def _are_imagenets(names: Sequence[str] | None) -> bool:
    """In its order. Spellings differ between libraries, so most will do."""
    if not names or len(names) != CLASSES:
        return False
    outputs = imagenet_outputs(names)
    return sum(outputs.get(name) == n for n, name in enumerate(names)) > 0.8 * CLASSES


def _places(labels: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    """Of the labels that are one of the names, perhaps but for case and punctuation."""
    counts = Counter(map(plain_name, names))
    loose = {plain_name(name): n for n, name in enumerate(names) if counts[plain_name(name)] == 1}
    exact = {name: n for n, name in enumerate(names)}
    places = {label: exact.get(label, loose.get(plain_name(label))) for label in labels}
    return {label: place for label, place in places.items() if place is not None}


def match_classes(
    images: Selection, given: Sequence[str] | None, outputs: int, known: Published
) -> Matched:
    labels = sorted({label for part in images.listing.parts for label in part.labels})
    own = _distinct(known.classes) if known.classes and len(known.classes) == outputs else None
    is_stock = known.is_pretrained or _are_imagenets(own)
    may_be_imagenet = outputs == CLASSES and given is None and (is_stock or not own)
    is_imagenet = outputs == CLASSES and is_stock
    if len(labels) == CLASSES and not is_stock:  # It may be the user's, in their folders' order.
        may_be_imagenet &= all(re.fullmatch(r"n\d{8}", label) for label in labels)
    usual = own or (imagenet_names() if is_imagenet else list(map(str, range(outputs))))
    if not images.listing.labelled:
        placed = images.placed(list(given or usual), dict.fromkeys(labels, 0))
        return Matched(placed, is_imagenet, UNLABELLED)
    note = f"The data has {len(labels):,} of the model's {outputs:,} classes." * (
        len(labels) < outputs
    )
    found = _places(labels, own) if own and given is None else {}
    if own and len(found) == len(labels):
        return Matched(images.placed(own, found), is_imagenet, note)
    if own and found and not is_imagenet:
        raise FuzzGANError(
            f"These labels are not among the model's classes ({some(own)}): "
            f"{some(label for label in labels if label not in found)}. Rename them, or list all "
            "the model's classes in its order with --classes."
        )
    if may_be_imagenet and not images.listing.numbered:
        found |= imagenet_outputs(labels)
        if len(found) == len(labels):
            return Matched(images.placed(own or imagenet_names(), found), True, note)
        if 2 * len(found) > len(labels) or (is_stock and not all(map(str.isdecimal, labels))):
            raise FuzzGANError(
                f"The model has ImageNet's classes, and these labels name none of them, or more "
                f"than one: {some(label for label in labels if label not in found)}. Use synsets, "
                "such as n01440764, or list all the model's classes with --classes. For "
                "images without labels, give the folder that holds them."
            )
    if outputs != len(images.classes):
        images = images.labelled(given, outputs)
    are_indices = all(label.isdecimal() and int(label) < outputs for label in labels)
    if given is None and are_indices and (is_imagenet or own or outputs > len(images.classes)):
        placed = images.placed(usual, {label: int(label) for label in labels})
        return Matched(
            placed, is_imagenet, f"{note} Its labels are read as output indices.".strip()
        )
    return Matched(images, is_imagenet)
