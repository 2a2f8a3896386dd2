"""Arrays of images and labels that are read as streams, so they may be larger than memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from math import prod
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import gigabytes
from fuzzgan.data.pictures import MAX_PIXELS
from fuzzgan.layouts.listing import Part, Raw

BLOCK_BYTES = 1 << 22
MAX_ROWS = 20_000_000
# For what has to be held whole: labels, one image, or a column-major array.
MAX_BYTES_AT_ONCE = 2_000_000_000


@dataclass(frozen=True)
class Stream:
    """`open` gives a file that stands at the first value, and has `max_bytes` at most."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    max_bytes: int
    column_major: bool = False

    def __post_init__(self) -> None:
        """A header may claim anything, so it is checked before a value is read."""
        if not self.shape or min(*self.shape, self.dtype.itemsize) <= 0:
            raise FuzzGANError(f"{self.name} has the shape {self.shape}, which holds no images.")
        if self.size > self.max_bytes:
            raise FuzzGANError(f"{self.name} is cut short of its shape, {self.shape}.")
        if self.shape[0] > MAX_ROWS:
            raise FuzzGANError(f"{self.name} has more rows than the limit of {MAX_ROWS:,}.")
        self.require_fit(self.size if self.column_major else self.size // self.shape[0])

    @property
    def size(self) -> int:
        """In bytes."""
        return prod(self.shape) * self.dtype.itemsize

    def require_fit(self, size: int) -> None:
        if size > MAX_BYTES_AT_ONCE:
            raise FuzzGANError(
                f"{self.name} would be read {gigabytes(size)} at once, "
                f"and the limit is {gigabytes(MAX_BYTES_AT_ONCE)}."
            )

    def blocks(self) -> Iterator[NDArray[Any]]:
        """Whole rows, a few megabytes at a time. A column-major array has to come at once."""
        count, row = self.shape[0], self.size // self.shape[0]
        step = max(1, count if self.column_major else BLOCK_BYTES // row)
        with self.open() as file:
            for start in range(0, count, step):
                rows = min(step, count - start)
                if len(content := file.read(rows * row)) < rows * row:
                    raise FuzzGANError(f"{self.name} is cut short of its shape, {self.shape}.")
                yield np.frombuffer(content, self.dtype).reshape(
                    (rows, *self.shape[1:]), order="F" if self.column_major else "C"
                )


def _labels(stream: Stream) -> list[str]:
    stream.require_fit(stream.size)
    values = np.concatenate(list(stream.blocks()))
    if values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind in "biuf":
        if not ((values != 0).sum(1) == 1).all():
            raise FuzzGANError(f"{stream.name} should give each image exactly one class.")
        values = values.argmax(1)
    if values.size != len(values):
        raise FuzzGANError(f"{stream.name} has the shape {stream.shape}: not one label an image.")
    if values.dtype.kind in "SU":
        return list(map(str, values.astype(str).ravel()))
    if not ((values >= 0) & (values == values.round())).all():
        raise FuzzGANError(f"The labels in {stream.name} should be whole numbers from 0, or text.")
    return [str(value) for value in values.astype(np.int64).ravel().tolist()]


def array_part(split: str | None, images: Stream, labels: Stream) -> Part:
    shape = images.shape
    channels_first = len(shape) == 4 and shape[3] not in (1, 3, 4)
    if len(shape) not in (3, 4) or (channels_first and shape[1] not in (1, 3, 4)):
        raise FuzzGANError(
            f"{images.name} has the shape {shape}. "
            "It should be (N, H, W), (N, H, W, C) or (N, C, H, W), with 1, 3 or 4 channels."
        )
    if images.dtype.kind in "SU":
        raise FuzzGANError(f"{images.name} holds text, not pixels.")
    if prod(shape[2:] if channels_first else shape[1:3]) > MAX_PIXELS:
        raise FuzzGANError(f"The images in {images.name} have more than {MAX_PIXELS:,} pixels.")
    if labels.shape[0] != shape[0]:
        raise FuzzGANError(
            f"{images.name} has {shape[0]:,} images, and {labels.name} the shape {labels.shape}."
        )
    names = _labels(labels)

    def read(rows: Sequence[int]) -> Iterator[Raw]:
        done = start = 0
        for block in images.blocks():
            while done < len(rows) and rows[done] < start + len(block):
                image = block[rows[done] - start]
                yield image.transpose(1, 2, 0) if channels_first else image
                done += 1
            start += len(block)
            if done == len(rows):
                return

    return Part(split, [f"{images.name}[{row}]" for row in range(shape[0])], names, read)
