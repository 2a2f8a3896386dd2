"""CSV files in which users' text stays text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fuzzgan.files import write_bytes

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'")


def write_csv(path: Path, columns: Mapping[str, Sequence[Any]]) -> None:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    table = pd.DataFrame({name: list(map(_as_text, cells)) for name, cells in columns.items()})
    write_bytes(path, table.to_csv(index=False, lineterminator="\n").encode(errors="replace"))
