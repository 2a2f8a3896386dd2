"""What a user's data holds, before any image is decoded."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

# A file, an encoded image, or pixels (H, W) or (H, W, C).
Raw = Path | bytes | NDArray[Any]
_SPLIT_WORDS = {
    "train": ("train", "training"),
    "validation": ("val", "valid", "validation", "dev", "eval", "holdout"),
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
    """Labels that are `numbered` are output indices. `order` is the data's own for its classes."""

    parts: list[Part]
    numbered: bool = False
    empty_classes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    order: list[str] | None = None
    labelled: bool = True


def files_part(split: str | None, root: Path, names: list[str], labels: list[str]) -> Part:
    return Part(split, names, labels, lambda rows: (root / names[row] for row in rows))


def split_named(name: str) -> str | None:
    """Reads "Train", "seg_train", "trainLabels" and "train2017" alike."""
    parts = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name)
    words = [re.sub(r"(set|data|images|\d+)$", "", part.lower()) for part in parts]
    return next((split for split, known in _SPLIT_WORDS.items() if {*known} & {*words}), None)


def composed(name: str) -> str:
    """macOS spells an accent as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", name)


@dataclass(frozen=True)
class Wanted:
    """No more than `limit` images will be wanted of any class, and labels only if `labelled`."""

    limit: int
    labelled: bool
