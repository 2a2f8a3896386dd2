"""What a user's data holds, before any image is decoded."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from fuzzgan.errors import FuzzGANError, some

# A file, an encoded image, or uint8 pixels (H, W) or (H, W, C).
Raw = Path | bytes | NDArray[Any]
MAX_CLASSES = 100_000
_SPLIT_WORDS = {
    "train": ("train", "training"),
    "validation": ("val", "valid", "validation", "dev", "eval"),
    "test": ("test", "testing", "t10k"),
}


@dataclass(frozen=True)
class Part:
    """Images of one split, or of none. `read` takes rows in rising order."""

    split: str | None
    names: Sequence[str]
    labels: Sequence[str]
    read: Callable[[Sequence[int]], Iterator[Raw]]


@dataclass(frozen=True)
class Listing:
    """`files` are all that the pixels depend on. Labels that are `numbered` are output indices."""

    parts: list[Part]
    files: list[Path]
    numbered: bool = False
    empty_classes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def stamp(self) -> str:
        """Changes when any file does."""
        digest = hashlib.sha256()
        for file in self.files:
            about = file.stat()
            digest.update(ascii((str(file.absolute()), about.st_size, about.st_mtime_ns)).encode())
        return digest.hexdigest()


def files_part(split: str | None, root: Path, names: list[str], labels: list[str]) -> Part:
    return Part(split, names, labels, lambda rows: (root / names[row] for row in rows))


def split_named(name: str) -> str | None:
    """Reads "Train", "seg_train", "TrainSet" and "train2017" alike."""
    words = [re.sub(r"(set|data|\d+)$", "", word) for word in re.split(r"[\W_]+", name.lower())]
    return next((split for split, known in _SPLIT_WORDS.items() if {*known} & {*words}), None)


def composed(name: str) -> str:
    """macOS spells an accent as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", name)


def class_indices(
    listing: Listing, given: Sequence[str] | None
) -> tuple[list[str], dict[str, int]]:
    """The classes in the model's order, and each label's place among them.

    The order is taken over all splits together, so a class that one lacks shifts nothing.
    """
    found = sorted({label for part in listing.parts for label in part.labels})
    if given is None and listing.numbered:
        if (count := max(map(int, found)) + 1) > MAX_CLASSES:
            raise FuzzGANError(f"The label {count - 1} is no output's index. Give --classes.")
        given = [str(index) for index in range(count)]
    elif given is None:
        given = list(dict.fromkeys(map(composed, sorted({*found, *listing.empty_classes}))))
    place = {composed(name): index for index, name in enumerate(given)}
    if len(place) < len(given):
        raise FuzzGANError("The list of classes has a name twice.")
    unknown = [label for label in found if composed(label) not in place]
    if not unknown:
        return list(place), {label: place[composed(label)] for label in found}
    if listing.numbered and max(map(int, found)) < len(given):
        return list(place), {label: int(label) for label in found}
    raise FuzzGANError(f"The data has labels that are not among the classes: {some(unknown)}")
