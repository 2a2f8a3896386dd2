"""Some of a user's images, and reading them. No choice here depends on the seed."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, Positive, Section, Share
from fuzzgan.data.pictures import DECODING_ERRORS, open_picture
from fuzzgan.layouts.listing import Listing, Raw, Wanted
from fuzzgan.layouts.registry import list_data, reading
from fuzzgan.reading.classes import class_indices
from fuzzgan.reading.levels import Levels

PICTURES_AT_ONCE = 256
MAX_NAMED = 20


class ReadingSettings(Section):
    held_out_share: Annotated[Share, Field(gt=0, lt=1)]
    validation_share: Annotated[Share, Field(gt=0, lt=1)]
    max_train: Count
    max_train_unused: Count
    max_held_out: Count
    white: Positive | None = None


def _digest(raw: Raw) -> bytes:
    if isinstance(raw, Path):
        with raw.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    if isinstance(raw, np.ndarray):
        raw = f"{raw.dtype}{raw.shape}".encode() + raw.tobytes()
    return hashlib.sha256(raw).digest()


@dataclass(frozen=True)
class Selection:
    """Some images of a listing. Each row of `rows` is a part's number, a row in it, and a label."""

    path: Path
    listing: Listing
    levels: Levels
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
        random = np.random.default_rng(0)
        shuffled = self[random.permutation(len(self))]
        grouped = shuffled[np.argsort(shuffled.labels, kind="stable")]
        counts = np.bincount(grouped.labels)
        rank = np.arange(len(self)) - (counts.cumsum() - counts)[grouped.labels]
        # Each class starts at an offset of its own, or a short stretch would favour the first.
        offsets = (random.permutation(len(counts)) + 0.5) / max(len(counts), 1)
        return grouped[np.argsort((rank + offsets[grouped.labels]) / counts[grouped.labels])]

    def labelled(self, classes: Sequence[str] | None, outputs: int | None = None) -> "Selection":
        """The same images, numbered for these `classes` or for a model with so many `outputs`."""
        return self.placed(*class_indices(self.listing, classes, outputs))

    def placed(self, names: list[str], place: dict[str, int]) -> "Selection":
        """`place` gives each label's index among the `names`."""
        parts, rows = self.listing.parts, self.rows.copy()
        rows[:, 2] = [place[parts[part].labels[row]] for part, row, _ in rows.tolist()]
        return replace(self, classes=names, rows=rows)

    def digests(self) -> list[bytes]:
        """Of each image as it is stored, which costs no decoding."""
        found = dict(self._map(lambda _, raw: _digest(raw)))
        return [found[place] for place in range(len(self))]

    def stored_sizes(self) -> list[int]:
        found = dict(
            self._map(lambda _, raw: raw.stat().st_size if isinstance(raw, Path) else len(raw))
        )
        return [found[place] for place in range(len(self))]

    def decode[T](
        self, use: Callable[[Image.Image], T], side: int | None = None
    ) -> Iterator[tuple[int, T]]:
        """Each image's place here and `use` of it, in the order stored. Bad images end it."""
        return self._map(
            lambda part, raw: use(open_picture(raw, partial(self.levels.white, part), side))
        )

    def _map[T](self, use: Callable[[int, Raw], T]) -> Iterator[tuple[int, T]]:
        def decoded(part: int, raw: Raw) -> T | Exception:
            try:
                return use(part, raw)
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
                    results = (map if is_raw else pool.map)(
                        partial(decoded, number), block.values()
                    )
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
    listing = list_data(path, Wanted(settings.max_train, labelled))
    rows = [(n, row, 0) for n, part in enumerate(listing.parts) for row in range(len(part.names))]
    table = np.array(rows, np.int64).reshape(-1, 3)
    images = Selection(path, listing, Levels(listing, settings.white), [], table)
    return images.labelled(classes)
