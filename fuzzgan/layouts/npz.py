"""Listing an .npz file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from numpy.lib import format as npy

from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.layouts.arrays import Stream, array_part
from fuzzgan.layouts.listing import Listing, Wanted, split_named

ROLES = {
    "images": {"x", "image", "images", "imgs", "data", "arr_0"},
    "labels": {"y", "label", "labels", "target", "targets", "arr_1"},
}


def _header(file: IO[bytes]) -> tuple[Any, ...]:
    first_version = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)


def _stream(path: Path, member: str) -> Stream:
    @contextmanager
    def values() -> Iterator[IO[bytes]]:
        with ZipFile(path) as archive, archive.open(member) as file:
            _header(file)
            yield file

    with ZipFile(path) as archive, archive.open(member) as file:
        shape, column_major, dtype = _header(file)
        max_bytes = archive.getinfo(member).file_size
    name = f"{path.name}:{member.removesuffix('.npy')}"
    if dtype.kind not in "biufSU":
        raise FuzzGANError(f"{name} holds Python objects. Save it as numbers or text.")
    return Stream(name, shape, dtype, values, max_bytes, column_major)


def list_npz(path: Path, _: Wanted) -> Listing | None:
    if path.suffix.lower() != ".npz" or path.is_dir():
        return None
    with ZipFile(path) as archive:
        keys = {member: member.removesuffix(".npy") for member in archive.namelist()}
    splits: dict[str | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for member, key in keys.items():
        for role, known in ROLES.items():
            if known & {key, *re.split(r"[\W_]+", key.lower())} and "names" not in key:
                splits[split_named(key)][role].append(member)
    if not splits or any(len(found[role]) != 1 for found in splits.values() for role in ROLES):
        raise FuzzGANError(
            f"{path} holds {some(keys.values())}. It should hold images and labels (or x and y), "
            "or one such pair for each split, such as x_train and y_train."
        )
    parts = [
        array_part(split, *(_stream(path, found[role][0]) for role in ROLES))
        for split, found in splits.items()
    ]
    numbered = all(label.isdecimal() for part in parts for label in set(part.labels))
    return Listing(parts, numbered)
