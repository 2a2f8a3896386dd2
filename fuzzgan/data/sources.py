"""Telling the kinds of data apart."""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from lzma import LZMAError
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

from fuzzgan.data import idx, lmdbs
from fuzzgan.data.folders import list_folders, list_loose, subfolders
from fuzzgan.data.listing import Listing, Part, Raw, split_named
from fuzzgan.data.npz import list_npz
from fuzzgan.data.tables import list_table
from fuzzgan.errors import FuzzGANError

LMDB = re.compile(r"(.+)_(train|val)_lmdb")
RECORDS_AT_ONCE = 256
# zipfile raises RuntimeError for a password or an unknown method. NumPy parses a header as Python.
READING_ERRORS = (
    *(OSError, EOFError, ValueError, RuntimeError, SyntaxError),
    *(BadZipFile, LZMAError, TokenError, zlib.error),
)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except READING_ERRORS as error:
        raise FuzzGANError(f"Cannot read the data in {path}: {error}") from error


def _records(folder: Path, keys: list[bytes], rows: Sequence[int]) -> Iterator[Raw]:
    for start in range(0, len(rows), RECORDS_AT_ONCE):
        yield from lmdbs.values(folder, [keys[r] for r in rows[start : start + RECORDS_AT_ONCE]])


def _list_lmdbs(found: dict[Path, re.Match[str]], limit: int) -> Listing:
    """LSUN's keys are hashes, so the first are a fair sample."""
    parts = []
    for folder, name in found.items():
        keys = lmdbs.keys_after(folder, b"", limit)
        names = [f"{folder.name}/{key.decode('ascii', 'backslashreplace')}" for key in keys]
        read = partial(_records, folder, keys)
        parts.append(Part(split_named(name[2]), names, [name[1]] * len(keys), read))
    return Listing(parts)


def list_data(path: Path, limit: int, labelled: bool) -> Listing:
    """No more than `limit` images will be wanted of any class, and labels only if `labelled`."""
    with reading(path):
        if path.suffix.lower() in (".csv", ".tsv") and not path.is_dir():
            return list_table(path)
        if path.suffix.lower() == ".npz" and not path.is_dir():
            return list_npz(path)
        if idx.IMAGES.fullmatch(path.name):
            return idx.list_idx([path])
        if path.is_file():
            raise FuzzGANError(f"{path} is not a folder, or a .csv, .npz or IDX file.")
        if images := idx.image_files(path):
            return idx.list_idx(images)
        if found := {p: name for p in subfolders(path) if (name := LMDB.fullmatch(p.name))}:
            return _list_lmdbs(found, limit)
        return (not labelled and list_loose(path)) or list_folders(path)
