"""Listing a folder of lmdbs, named as LSUN's are."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from fuzzgan.data.lmdbs import keys_after, values
from fuzzgan.layouts.folders import subfolders
from fuzzgan.layouts.listing import Listing, Part, Raw, Wanted, split_named

LMDB = re.compile(r"(.+)_(train|val)_lmdb")
RECORDS_AT_ONCE = 256


def _records(folder: Path, keys: list[bytes], rows: Sequence[int]) -> Iterator[Raw]:
    for start in range(0, len(rows), RECORDS_AT_ONCE):
        yield from values(folder, [keys[r] for r in rows[start : start + RECORDS_AT_ONCE]])


def list_lmdbs(path: Path, wanted: Wanted) -> Listing | None:
    """LSUN's keys are hashes, so the first are a fair sample."""
    parts = []
    for folder in subfolders(path) if path.is_dir() else ():
        if name := LMDB.fullmatch(folder.name):
            keys = keys_after(folder, b"", wanted.limit)
            names = [f"{folder.name}/{key.decode('ascii', 'backslashreplace')}" for key in keys]
            read = partial(_records, folder, keys)
            parts.append(Part(split_named(name[2]), names, [name[1]] * len(keys), read))
    return Listing(parts) if parts else None
