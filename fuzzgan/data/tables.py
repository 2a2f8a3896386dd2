"""Listing a CSV file of paths and labels."""

import csv
import re
from collections import defaultdict
from io import StringIO
from pathlib import Path

from fuzzgan.data.listing import Listing, composed, files_part, some, split_named
from fuzzgan.data.pictures import EXTENSIONS
from fuzzgan.errors import FuzzGANError

# Headings in order of preference, without case, spaces or punctuation.
HEADINGS = {
    "path": ("path", "filepath", "imagepath", "file", "filename", "image", "imagename", "img"),
    "label": ("label", "labels", "class", "classname", "category", "target", "classid"),
    "split": ("split", "set", "subset"),
}
WHOLE_NUMBER = re.compile(r"([0-9]{1,18})(?:[.,]0+)?")


def _columns(cells: list[str]) -> dict[str, int] | None:
    plain = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    found = {
        role: plain.index(known[0])
        for role, names in HEADINGS.items()
        if (known := [name for name in names if name in plain])
    }
    return found if {"path", "label"} <= found.keys() else None


def _rows(table: Path) -> tuple[dict[str, int], list[tuple[int, list[str]]]]:
    """The columns by role, and the rows below the headings with their line numbers."""
    text = table.read_text("utf-8-sig")
    for delimiter in ",;\t":
        reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
        stripped = ([cell.strip() for cell in cells] for cells in reader)
        rows = [(reader.line_num, cells) for cells in stripped if any(cells)]
        for number, (_, cells) in enumerate(rows[:20]):
            if columns := _columns(cells):
                return columns, [row for row in rows[number + 1 :] if row[1] != cells]
            if len(cells) == 2 and number == 0 and cells[0].lower().endswith(EXTENSIONS):
                return {"path": 0, "label": 1}, rows
    raise FuzzGANError(
        f"{table} needs UTF-8 text with the headings path and label, and perhaps split."
    )


def list_table(table: Path) -> Listing:
    """Paths start at the table's folder."""
    try:
        columns, rows = _rows(table)
    except (UnicodeDecodeError, csv.Error) as error:
        raise FuzzGANError(f"Cannot read {table}: {error}. Save it as CSV UTF-8.") from error
    splits: dict[str | None, dict[str, str]] = defaultdict(dict)
    for line, cells in rows:
        row = {role: "".join(cells[column : column + 1]) for role, column in columns.items()}
        if blank := [role for role, value in row.items() if not value]:
            raise FuzzGANError(f"Line {line} of {table} has no {blank[0]}.")
        split = split_named(row.get("split", ""))
        if "split" in row and not split:
            raise FuzzGANError(
                f"Line {line} of {table}: the split {row['split']!r} is not train, val or test."
            )
        name = row["path"].replace("\\", "/")
        if (
            not (table.parent / name).is_file()
            and not (table.parent / (name := composed(name))).is_file()
        ):
            raise FuzzGANError(f"Line {line} of {table}: there is no file {table.parent / name}")
        if splits[split].setdefault(name, row["label"]) != row["label"]:
            raise FuzzGANError(f"Line {line} of {table} gives {name} a second label.")
    if not splits:
        raise FuzzGANError(f"{table} lists no images.")
    labels = {label for images in splits.values() for label in images.values()}
    _refuse_two_spellings(labels, table)
    numbers = {
        label: str(int(match[1])) for label in labels if (match := WHOLE_NUMBER.fullmatch(label))
    }
    spelt = numbers if len(numbers) == len(labels) else {label: label for label in labels}
    parts = [
        files_part(split, table.parent, list(images), [spelt[label] for label in images.values()])
        for split, images in splits.items()
    ]
    files = [table.parent / name for part in parts for name in part.names]
    return Listing(parts, files, numbered=spelt is numbers)


def _refuse_two_spellings(labels: set[str], table: Path) -> None:
    """Letters may differ by case alone, as "a" and "A" do. Words that do are typing slips."""
    spellings = defaultdict(set)
    for label in labels:
        spellings[composed(label).casefold()].add(composed(label))
    for word, found in spellings.items():
        if len(found) > 1 and len(word) > 1:
            raise FuzzGANError(f"{table} spells one label in several ways: {some(sorted(found))}")
