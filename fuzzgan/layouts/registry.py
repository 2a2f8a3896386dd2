"""The layouts of data, and telling them apart."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.layouts.folders import list_folders
from fuzzgan.layouts.idx import list_idx
from fuzzgan.layouts.listing import Listing, Wanted
from fuzzgan.layouts.lsun import list_lmdbs
from fuzzgan.layouts.npz import list_npz
from fuzzgan.layouts.tables import list_table

# Each gives None for data of another layout. They are asked in this order.
LAYOUTS: list[Callable[[Path, Wanted], Listing | None]] = [
    list_table,
    list_npz,
    list_idx,
    list_lmdbs,
    list_folders,
]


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


def list_data(path: Path, wanted: Wanted) -> Listing:
    with reading(path):
        for layout in LAYOUTS:
            if listing := layout(path, wanted):
                return listing
    raise FuzzGANError(f"{path} is not a folder, or a .csv, .npz or IDX file.")
