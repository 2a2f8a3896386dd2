"""CSV files: written so that users' text stays text, and read as spreadsheets save them."""

import csv
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_bytes

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
MAX_BYTES = 1_000_000_000
# A title or some notes may stand above the headings.
MAX_HEADING_ROW = 20

# A line's number, and its cells by role.
Row = tuple[int, dict[str, str]]


class NoHeadings(FuzzGANError):
    """The table lacks a column that is needed."""


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'")


def write_csv(path: Path, columns: Mapping[str, Sequence[Any]]) -> None:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    writer = csv.writer(text := StringIO(), lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_as_text, row) for row in zip(*columns.values(), strict=True))
    write_bytes(path, text.getvalue().encode(errors="replace"))


def write_records(path: Path, records: Sequence[Mapping[str, Any]], keys: Sequence[str]) -> None:
    write_csv(path, {key: [record[key] for record in records] for key in keys})


def whole_number(cell: str) -> int | None:
    """A spreadsheet may write 7 as 7.0 or 7,00, and NumPy as 7.0e+00."""
    if re.fullmatch(r"[0-9](\.[0-9]+)?[eE]\+0?[0-9]", cell) and float(cell).is_integer():
        return int(float(cell))
    match = re.fullmatch(r"([0-9]{1,18})(?:[.,]0+)?", cell)
    return int(match[1]) if match else None


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _columns(cells: list[str], headings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    plain = list(map(_plain, cells))
    return {
        role: plain.index(known[0])
        for role, names in headings.items()
        if (known := [name for name in map(_plain, names) if name in plain])
    }


def read_text(table: Path, any_encoding: bool = False) -> str:
    """`any_encoding` is for a table whose cells that matter are ASCII."""
    if table.stat().st_size > MAX_BYTES:
        raise FuzzGANError(f"{table} is larger than the limit of {MAX_BYTES:,} bytes.")
    content = table.read_bytes()
    encoding = "utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    return content.decode(encoding, "replace" if any_encoding else "strict")


def read_rows(
    table: Path,
    headings: Mapping[str, Sequence[str]],
    optional: Sequence[str] = (),
    is_data: Callable[[list[str]], bool] = lambda _: False,
    any_encoding: bool = False,
    others: str | None = None,
) -> list[Row]:
    """`headings` gives each role's names, in order of preference. Other columns are ignored,
    or with `others` get that and their heading as a role.

    If the first row `is_data`, the table has no headings, and its columns are in their order.
    """
    needed = [role for role in headings if role not in optional]
    try:
        text = read_text(table, any_encoding)
        for delimiter in ",;\t":
            reader = csv.reader(
                StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
            )
            stripped = ([cell.strip() for cell in cells] for cells in reader)
            rows = [(reader.line_num, cells) for cells in stripped if any(cells)]
            for number, (_, cells) in enumerate(rows[:MAX_HEADING_ROW]):
                if (columns := _columns(cells, headings)).keys() >= {*needed}:
                    below = [row for row in rows[number + 1 :] if row[1] != cells]
                    rest = (at for at, cell in enumerate(cells) if others and cell)
                    columns |= {
                        f"{others}{cells[at]}": at for at in rest if at not in columns.values()
                    }
                elif number == 0 and is_data(cells):
                    columns, below = {role: place for place, role in enumerate(needed)}, rows
                else:
                    continue
                return [
                    (line, {role: "".join(row[at : at + 1]) for role, at in columns.items()})
                    for line, row in below
                ]
    except (UnicodeDecodeError, csv.Error) as error:
        raise FuzzGANError(f"Cannot read {table}: {error}. Save it as CSV UTF-8.") from error
    raise NoHeadings(f"{table} needs to be CSV in UTF-8, with the headings {', '.join(needed)}.")
