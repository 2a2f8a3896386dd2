"""Which of a user's images serve for what. It never depends on the seed."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fuzzgan.data.listing import Listing, Raw, class_indices
from fuzzgan.data.pictures import DECODING_ERRORS, open_picture
from fuzzgan.data.settings import ReadingSettings
from fuzzgan.data.sources import list_data, reading
from fuzzgan.errors import FuzzGANError

T = TypeVar("T")
SPLITS = ("train", "validation", "test")
PICTURES_AT_ONCE = 256
MAX_NAMED = 20
# A smaller split that is dwarfed by the other held-out one is cut anew.
MIN_SPLIT = 200


@dataclass(frozen=True)
class Selection:
    """Some images of a listing. Each row of `rows` is a part's number, a row in it, and a label."""

    path: Path
    listing: Listing
    classes: list[str]
    rows: NDArray[Any]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: slice | NDArray[Any]) -> "Selection":
        return replace(self, rows=self.rows[index])

    def __add__(self, other: "Selection") -> "Selection":
        return replace(self, rows=np.concatenate([self.rows, other.rows]))

    @property
    def labels(self) -> NDArray[Any]:
        return self.rows[:, 2]

    @property
    def names(self) -> list[str]:
        return [self.listing.parts[part].names[row] for part, row, _ in self.rows.tolist()]

    def of_split(self, split: str | None) -> "Selection":
        return self[np.array([part.split == split for part in self.listing.parts])[self.rows[:, 0]]]

    def mixed(self) -> "Selection":
        """Shuffled so that any stretch holds each class in proportion."""
        shuffled = self[np.random.default_rng(0).permutation(len(self))]
        grouped = shuffled[np.argsort(shuffled.labels, kind="stable")]
        counts = np.bincount(grouped.labels)
        rank = np.arange(len(self)) - (counts.cumsum() - counts)[grouped.labels]
        return grouped[np.argsort((rank + 0.5) / counts[grouped.labels], kind="stable")]

    def decode(
        self, use: Callable[[Image.Image], T], side: int | None = None
    ) -> Iterator[tuple[int, T]]:
        """Each image's place here and `use` of it, in the order stored. Bad images end it."""

        def decoded(raw: Raw) -> T | Exception:
            try:
                return use(open_picture(raw, side))
            except DECODING_ERRORS as error:
                return error

        bad: list[str] = []
        with reading(self.path), ThreadPoolExecutor(os.cpu_count()) as pool:
            for number, part in enumerate(self.listing.parts):
                places = np.flatnonzero(self.rows[:, 0] == number)
                places = places[self.rows[places, 1].argsort()]
                waiting = zip(
                    places.tolist(), part.read(self.rows[places, 1].tolist()), strict=True
                )
                while len(bad) <= MAX_NAMED and (block := dict(islice(waiting, PICTURES_AT_ONCE))):
                    # Threads pay only where there is a codec to run.
                    is_raw = isinstance(next(iter(block.values())), np.ndarray)
                    results = (map if is_raw else pool.map)(decoded, block.values())
                    for place, result in zip(block, results, strict=True):
                        if isinstance(result, Exception):
                            bad.append(f"\n  {part.names[self.rows[place, 1]]}: {result}")
                        else:
                            yield place, result
        if bad:
            more = "\n  and more" if len(bad) > MAX_NAMED else ""
            raise FuzzGANError(
                f"Cannot decode these images in {self.path}. Mend or remove them:"
                f"{''.join(bad[:MAX_NAMED])}{more}"
            )


def select_all(
    path: Path, classes: Sequence[str] | None, settings: ReadingSettings, labelled: bool = True
) -> Selection:
    listing = list_data(path, settings.max_train, labelled)
    names, place = class_indices(listing, classes)
    rows = [
        (number, row, place[label])
        for number, part in enumerate(listing.parts)
        for row, label in enumerate(part.labels)
    ]
    return Selection(path, listing, names, np.array(rows, np.int64).reshape(-1, 3))


def has_splits(images: Selection) -> bool:
    return bool(
        images.of_split("train") and (images.of_split("validation") + images.of_split("test"))
    )


def split_up(images: Selection, settings: ReadingSettings) -> dict[str, Selection]:
    """The user's splits where there are some. What they lack is cut from the rest."""
    train, validation, test = map(images.of_split, SPLITS)
    if not has_splits(images):
        mixed = images.mixed()
        cut = round(settings.held_out_share * len(mixed))
        train, validation, test = mixed[cut:], mixed[:cut], mixed[:0]
    if min(len(validation), len(test)) < min(MIN_SPLIT, (len(validation) + len(test)) / 5):
        held_out = (validation + test).mixed()
        cut = round(settings.validation_share * len(held_out))
        validation, test = held_out[:cut], held_out[cut:]
    limits = settings.max_train, settings.max_held_out, settings.max_held_out
    parts = zip(SPLITS, (train, validation, test), limits, strict=True)
    splits = {name: part.mixed()[:limit] for name, part, limit in parts}
    if not all(splits.values()) or len(splits["train"]) < 2:
        raise FuzzGANError(
            f"{images.path} has too few images ({len(images)}) to train on and to hold out."
        )
    return splits
