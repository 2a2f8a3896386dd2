"""IDX files, the format of MNIST and its relatives."""

import gzip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.idx import read_shape
from fuzzgan.layouts.arrays import Stream, array_part
from fuzzgan.layouts.listing import Listing, Wanted, split_named

IMAGES = re.compile(r"(.*)images([-.])idx[34](-ubyte)(\.gz)?")
# No gzip file holds more bytes than this for each of its own.
MAX_DEFLATION = 1032


def _open(path: Path) -> Any:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _stream(path: Path) -> Stream:
    @contextmanager
    def values() -> Iterator[IO[bytes]]:
        with _open(path) as file:
            read_shape(file, path)
            yield file

    max_bytes = path.stat().st_size * (MAX_DEFLATION if path.suffix == ".gz" else 1)
    with _open(path) as file:
        return Stream(path.name, read_shape(file, path), np.dtype(np.uint8), values, max_bytes)


def _image_files(place: Path) -> list[Path]:
    """One of each: torchvision leaves both the archive and the unpacked file."""
    if not place.is_dir():
        return [place] if IMAGES.fullmatch(place.name) else []
    found = sorted((p for p in place.iterdir() if IMAGES.fullmatch(p.name)), reverse=True)
    by_stem = {p.name.removesuffix(".gz"): p for p in found if p.is_file() and p.name[0] != "."}
    return sorted(by_stem.values())


def list_idx(place: Path, _: Wanted) -> Listing | None:
    parts = []
    for path in _image_files(place):
        stem = IMAGES.sub(r"\1labels\2idx1\3", path.name)
        labels = [p for end in ("", ".gz") if (p := path.with_name(stem + end)).is_file()]
        if not labels:
            raise FuzzGANError(f"{path} has no {stem} beside it.")
        parts.append(array_part(split_named(path.name), _stream(path), _stream(labels[0])))
    return Listing(parts, numbered=True) if parts else None
