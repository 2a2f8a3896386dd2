"""Matching the data's labels to a model's outputs, where they are not simply all its classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.reading.imagenet import CLASSES, imagenet_names, imagenet_outputs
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


def match_classes(
    images: Selection, given: Sequence[str] | None, outputs: int, is_stock: bool
) -> Matched:
    """`is_stock` says that the model is known to be a pretrained one."""
    labels = sorted({label for part in images.listing.parts for label in part.labels})
    may_be_imagenet = outputs == CLASSES and given is None
    is_imagenet = outputs == CLASSES and is_stock
    if len(labels) == CLASSES and not is_stock:  # It may be the user's, in their folders' order.
        may_be_imagenet &= all(re.fullmatch(r"n\d{8}", label) for label in labels)
    usual = imagenet_names() if is_imagenet else list(map(str, range(outputs)))
    if not images.listing.labelled:
        placed = images.placed(list(given or usual), dict.fromkeys(labels, 0))
        return Matched(placed, is_imagenet, UNLABELLED)
    note = f"The data has {len(labels):,} of the model's {outputs:,} classes." * (
        len(labels) < outputs
    )
    if may_be_imagenet and not images.listing.numbered:
        known = imagenet_outputs(labels)
        if len(known) == len(labels):
            return Matched(images.placed(imagenet_names(), known), True, note)
        if 2 * len(known) > len(labels) or (is_stock and not all(map(str.isdecimal, labels))):
            raise FuzzGANError(
                f"The model has ImageNet's classes, and these labels name none of them, or more "
                f"than one: {some(label for label in labels if label not in known)}. Use synsets, "
                "such as n01440764, or list all the model's classes with --classes. For "
                "images without labels, give the folder that holds them."
            )
    if outputs != len(images.classes):
        images = images.labelled(given, outputs)
    are_indices = all(label.isdecimal() and int(label) < outputs for label in labels)
    if given is None and are_indices and (is_imagenet or outputs > len(images.classes)):
        placed = images.placed(usual, {label: int(label) for label in labels})
        return Matched(
            placed, is_imagenet, f"{note} Its labels are read as output indices.".strip()
        )
    return Matched(images, is_imagenet)
