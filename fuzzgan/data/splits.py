"""Which of a user's images serve for what."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from fuzzgan.data.selection import Selection
from fuzzgan.data.settings import ReadingSettings
from fuzzgan.errors import FuzzGANError, some

SPLITS = ("train", "validation", "test")
# A smaller split that is dwarfed by the other held-out one is cut anew.
MIN_SPLIT = 200
LEAKED, REPEATED, TWO_CLASSES = "also a training image", "held out twice", "under two classes"


@dataclass(frozen=True)
class Copy:
    """An image that is left out, because it is the `same_as` another."""

    image: str
    same_as: str
    reason: str


@dataclass(frozen=True)
class Splits:
    """`digest` is of the images' contents, names and roles, so no date or place changes it."""

    parts: dict[str, Selection]
    copies: list[Copy]
    digest: str

    def __getitem__(self, name: str) -> Selection:
        return self.parts[name]


def has_splits(images: Selection) -> bool:
    return bool(
        images.of_split("train") and (images.of_split("validation") + images.of_split("test"))
    )


def _cut(images: Selection, share: float) -> tuple[Selection, Selection]:
    """Training and held-out images. A class's last image is kept for training."""
    mixed = images.mixed()
    held_out = np.arange(len(mixed)) < round(share * len(mixed))
    held_out[len(mixed) - 1 - np.unique(mixed.labels[::-1], return_index=True)[1]] = False
    return mixed[~held_out], mixed[held_out]


def _balanced(validation: Selection, test: Selection, share: float) -> tuple[Selection, Selection]:
    if min(len(validation), len(test)) < min(MIN_SPLIT, (len(validation) + len(test)) / 5):
        held_out = (validation + test).mixed()
        cut = round(share * len(held_out))
        validation, test = held_out[:cut], held_out[cut:]
    return validation.mixed(), test.mixed()


def _copies(images: Selection, digests: list[bytes], training: int) -> dict[int, Copy]:
    """By place. The first `training` images are the training images."""
    alike, names, labels = defaultdict(list), images.names, images.labels.tolist()
    for place, digest in enumerate(digests):
        alike[digest].append(place)
    copies = {}
    for first, *others in alike.values():
        if rival := next((place for place in others if labels[place] != labels[first]), None):
            for place in (first, *others):
                other = rival if labels[place] == labels[first] else first
                copies[place] = Copy(names[place], names[other], TWO_CLASSES)
        else:
            reason = LEAKED if first < training else REPEATED
            copies |= {p: Copy(names[p], names[first], reason) for p in others if p >= training}
    return dict(sorted(copies.items()))


def require_enough(images: Selection, sizes: list[int], copies: list[Copy]) -> None:
    if all(sizes) and sizes[0] > 1:
        return
    if not copies:
        raise FuzzGANError(
            f"{images.path} has too few images ({sum(sizes)}) to train on and to hold out."
        )
    raise FuzzGANError(
        f"{images.path} has too few images left to train on and to hold out, because "
        f"{len(copies):,} are copies: {some((f'{c.image} of {c.same_as}' for c in copies), 3)}. "
        "Hold out images that the model was not trained on."
    )


def split_up(images: Selection, settings: ReadingSettings) -> Splits:
    """The user's splits, less exact copies, where there are some. What they lack is cut."""
    train, validation, test = map(images.of_split, SPLITS)
    if not has_splits(images):
        (train, validation), test = _cut(images, settings.held_out_share), images[:0]
    held_out = _balanced(validation, test, settings.validation_share)
    chosen = [train.mixed()[: settings.max_train], *(s[: settings.max_held_out] for s in held_out)]
    digests = (every := chosen[0] + chosen[1] + chosen[2]).digests()
    if copies := _copies(every, digests, len(chosen[0])):
        kept = np.isin(np.arange(len(every)), list(copies), invert=True)
        split = np.repeat(range(3), list(map(len, chosen)))
        train, validation, test = (every[kept & (split == number)] for number in range(3))
        chosen = [train, *_balanced(validation, test, settings.validation_share)]
    require_enough(images, sizes := list(map(len, chosen)), [*copies.values()])
    roles = ascii((every.names, every.classes, every.labels.tolist(), sizes, settings.white))
    digest = hashlib.sha256(b"".join([*digests, roles.encode()])).hexdigest()
    return Splits(dict(zip(SPLITS, chosen, strict=True)), [*copies.values()], digest)
