"""Reading an lmdb without changing it, not even its lock file."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import lmdb

from fuzzgan.core.errors import FuzzGANError


@contextmanager
def _reading(folder: Path) -> Iterator[Any]:
    """Opened for each small job: no pages stay mapped, and no environment crosses a process."""
    try:
        with lmdb.open(str(folder), readonly=True, lock=False, readahead=False) as environment:
            # Reading past the end of a mapped file would kill the process without a word.
            used = (environment.info()["last_pgno"] + 1) * environment.stat()["psize"]
            if (folder / "data.mdb").stat().st_size < used:
                raise lmdb.Error(f"data.mdb is cut short of its {used:,} bytes")
            with environment.begin() as transaction:
                yield transaction
    except lmdb.Error as error:
        raise FuzzGANError(f"Cannot read the lmdb {folder}: {error}") from error


def identify(folder: Path) -> dict[str, Any]:
    """The number of records, and a digest that any write changes. It reads only both ends."""
    with _reading(folder) as transaction:
        cursor, statistics = transaction.cursor(), transaction.stat()
        if not statistics["entries"]:
            raise FuzzGANError(f"The lmdb {folder} is empty.")
        ends = [cursor.item() for move in (cursor.first, cursor.last) if move()]
        described = repr((transaction.id(), sorted(statistics.items()), ends))
    return {
        "records": statistics["entries"],
        "digest": hashlib.sha256(described.encode()).hexdigest(),
    }


def keys_after(folder: Path, last: bytes, count: int) -> list[bytes]:
    """The next keys, without their values. An empty `last` starts at the first."""
    with _reading(folder) as transaction:
        cursor = transaction.cursor()
        if not cursor.set_range(last):
            return []
        return list(islice((key for key in cursor.iternext(values=False) if key != last), count))


def values(folder: Path, keys: list[bytes]) -> list[bytes]:
    with _reading(folder) as transaction:
        return [transaction.get(key) for key in keys]
