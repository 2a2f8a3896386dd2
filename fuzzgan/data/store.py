"""Writing a store: raw uint8 pixels and int64 labels, which may be larger than memory."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from fuzzgan.core.files import size_of

PIXELS, LABELS = "pixels.uint8", "labels.int64"
NAMES = "names.json"
LABEL_BYTES = 8


def images_in(folder: Path, image_bytes: int) -> int:
    return min(size_of(folder / PIXELS) // image_bytes, size_of(folder / LABELS) // LABEL_BYTES)


class StoreWriter:
    """It keeps what the store already holds."""

    def __init__(self, folder: Path, image_bytes: int) -> None:
        self._files = []
        for name, size in ((PIXELS, image_bytes), (LABELS, LABEL_BYTES)):
            (folder / name).touch()
            self._files.append(((folder / name).open("rb+"), size))

    def put(self, row: int, pixels: bytes, labels: Sequence[int]) -> None:
        """Images that follow each other, from `row` on."""
        contents = pixels, np.array(labels, np.int64).tobytes()
        for (file, size), content in zip(self._files, contents, strict=True):
            file.seek(row * size)
            file.write(content)

    def drop(self, rows: Collection[int], count: int) -> None:
        """Of `count` images. The gaps are closed in place."""
        kept = [row for row in range(count) if row not in rows]
        for file, size in self._files:
            for new, old in enumerate(kept):
                if new != old:
                    file.seek(old * size)
                    content = file.read(size)
                    file.seek(new * size)
                    file.write(content)
        self.truncate(len(kept))

    def truncate(self, count: int) -> None:
        for file, size in self._files:
            file.truncate(count * size)

    def sync(self) -> None:
        for file, _ in self._files:
            file.flush()
            os.fsync(file.fileno())

    def close(self) -> None:
        for file, _ in self._files:
            file.close()
