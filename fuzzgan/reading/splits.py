"""Which of a user's images serve for what."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.data.images import SPLITS
from fuzzgan.reading.selection import ReadingSettings, Selection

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
    """`digest` is of the images' contents, names and roles, so no date or place changes it.

    Unless the search `trains`, validation images are all that it needs.
    """

    parts: dict[str, Selection]
    copies: list[Copy]
    digest: str
    trains: bool = True

    def __getitem__(self, name: str) -> Selection:
        return self.parts[name]

    @property
    def joined(self) -> Selection:
        return self["train"] + self["validation"] + self["test"]

    def without(self, copies: dict[int, Copy]) -> "Splits":
        """`copies` are by their place in `joined`."""
        kept = np.isin(np.arange(len(every := self.joined)), list(copies), invert=True)
        split = np.repeat(SPLITS, [len(self[name]) for name in SPLITS])
        parts = {name: every[kept & (split == name)] for name in SPLITS}
        return replace(self, parts=parts, copies=[*self.copies, *copies.values()])

    def require_enough(self) -> "Splits":
        if (all(self.parts.values()) and len(self["train"]) > 1) or (
            not self.trains and self["validation"]
        ):
            return self
        path, copies = self["train"].path, self.copies
        if not copies:
            raise FuzzGANError(
                f"{path} has too few images ({len(self.joined)}) to train on and to hold out."
            )
        examples = some((f"{copy.image} of {copy.same_as}" for copy in copies), 3)
        raise FuzzGANError(
            f"{path} has too few images left to train on and to hold out, because "
            f"{len(copies):,} are copies: {examples}. "
            "Hold out images that the model was not trained on."
        )


def has_splits(images: Selection) -> bool:
    return bool(
        images.of_split("train") and (images.of_split("validation") + images.of_split("test"))
    )


def _cut(images: Selection, share: float) -> tuple[Selection, Selection]:
    """Training and held-out images. A class's last image is for training, if others are left."""
    mixed = images.mixed()
    held_out = np.arange(len(mixed)) < round(share * len(mixed))
    spared = held_out.copy()
    spared[len(mixed) - 1 - np.unique(mixed.labels[::-1], return_index=True)[1]] = False
    held_out = spared if 2 * spared.sum() >= held_out.sum() else held_out
    return mixed[~held_out], mixed[held_out]


def _balanced(validation: Selection, test: Selection, share: float) -> tuple[Selection, Selection]:
    if min(len(validation), len(test)) < min(MIN_SPLIT, (len(validation) + len(test)) / 5):
        held_out = (validation + test).mixed()
        cut = round(share * len(held_out))
        validation, test = held_out[:cut], held_out[cut:]
    return validation.mixed(), test.mixed()


def exact_copies(images: Selection, digests: Iterable[bytes], training: int) -> dict[int, Copy]:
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


def _leaks_from(
    unused: Selection, images: Selection, digests: list[bytes], training: int
) -> dict[int, Copy]:
    """The model was also trained on the images that our sample leaves `unused`."""
    if not unused:
        return {}
    unused = unused[np.isin(unused.stored_sizes(), images[training:].stored_sizes())]
    known, names = dict(zip(unused.digests(), unused.names, strict=True)), images.names
    leaked = (place for place in range(training, len(images)) if digests[place] in known)
    return {place: Copy(names[place], known[digests[place]], LEAKED) for place in leaked}


def split_up(images: Selection, settings: ReadingSettings, trains: bool = True) -> Splits:
    """The user's splits, less exact copies, where there are some. What they lack is cut."""
    train, validation, test = map(images.of_split, SPLITS)
    if not has_splits(images) and not trains:
        train, validation, test = images[:0], images, images[:0]
    elif not has_splits(images):
        (train, validation), test = _cut(images, settings.held_out_share), images[:0]
    held_out, train = _balanced(validation, test, settings.validation_share), train.mixed()
    most = settings.max_train if trains else min(settings.max_train, settings.max_train_unused)
    chosen = [train[:most], *(s[: settings.max_held_out] for s in held_out)]
    splits, training = (
        Splits(dict(zip(SPLITS, chosen, strict=True)), [], "", trains),
        len(chosen[0]),
    )
    digests = (every := splits.joined).digests()
    leaks = _leaks_from(train[training:], every, digests, training)
    if copies := leaks | exact_copies(every, digests, training):
        splits = splits.without(copies)
        held_out = _balanced(splits["validation"], splits["test"], settings.validation_share)
        splits.parts.update(zip(SPLITS[1:], held_out, strict=True))
    # The rows of an array are named after its file, which may be renamed.
    names = [name.removeprefix(f"{images.path.name}:") for name in every.names]
    roles = names, every.classes, every.labels.tolist(), training, len(chosen[1]), list(copies)
    digest = hashlib.sha256(b"".join([*digests, ascii((roles, settings)).encode()]))
    return replace(splits, digest=digest.hexdigest()).require_enough()
