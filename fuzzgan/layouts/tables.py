"""Listing a CSV file of paths and labels."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.spreadsheet import NoHeadings, Row, read_rows, whole_number
from fuzzgan.data.pictures import EXTENSIONS
from fuzzgan.layouts.listing import Listing, Wanted, composed, files_part, split_named
from fuzzgan.layouts.table_files import TableFiles

HEADINGS = {
    "path": (
        *("path", "filepath", "imagepath", "file", "filename", "image", "imagename", "img"),
        *("imageid", "imgid", "id"),
    ),
    "label": ("label", "labels", "class", "classname", "category", "target", "classid"),
    "split": ("split", "set", "subset"),
}
OTHER = "column "
MISSING = ("na", "n/a", "#n/a", "<na>", "nan", "null", "none", "missing", "?", "-", ".")


def _is_data(cells: list[str]) -> bool:
    return len(cells) == 2 and cells[0].lower().endswith(EXTENSIONS)


def _flag(cell: str) -> int | None:
    return {"": 0, "false": 0, "true": 1}.get(cell.lower(), whole_number(cell))


def _by_columns(table: Path) -> tuple[list[Row], list[str]]:
    """For a table with a column of 0 and 1 for each class: its rows with labels, and classes."""
    roles = {role: names for role, names in HEADINGS.items() if role != "label"}
    rows = read_rows(table, roles, ["split"], others=OTHER)

    def holds_flags(role: str) -> bool:
        cells = [row[role] for _, row in rows]
        slips = sum(_flag(cell) not in (0, 1) for cell in cells)
        return any(cells) and slips <= len(cells) / 10 + (len(cells) > 2)

    flags = [role for role in rows[0][1] if role not in roles and holds_flags(role)] if rows else []
    if len(classes := [role.removeprefix(OTHER) for role in flags]) < 2:
        raise NoHeadings
    labelled = []
    for line, row in rows:
        marks = {
            name: row[role]
            for name, role in zip(classes, flags, strict=True)
            if _flag(row[role]) != 0
        }
        if list(map(_flag, marks.values())) != [1]:
            found = some(f"{cell} under {name}" for name, cell in marks.items()) or "no class"
            raise FuzzGANError(
                f"Line {line} of {table} has {found}. An image needs a 1 in exactly one of the "
                f"columns {some(classes)}, and 0 in the others."
            )
        labelled.append(
            (line, {r: row[r] for r in roles if r in row} | {"label": next(iter(marks))})
        )
    return labelled, classes


def _rows(table: Path) -> tuple[list[Row], list[str] | None]:
    """And the classes, if each has a column."""
    try:
        rows = read_rows(table, HEADINGS, ["split"], _is_data)
    except NoHeadings as lacking:
        try:
            return _by_columns(table)
        except NoHeadings:
            raise lacking from None
    if {_flag(row["label"]) for _, row in rows} == {0, 1}:  # One of them may be called "target".
        with suppress(FuzzGANError):
            if len((found := _by_columns(table))[1]) > 2:
                return found
    return rows, None


def list_table(table: Path, _: Wanted) -> Listing | None:
    if table.suffix.lower() not in (".csv", ".tsv") or table.is_dir():
        return None
    splits: dict[str | None, dict[str, str]] = defaultdict(dict)
    (rows, order), files = _rows(table), TableFiles(table)
    for line, row in rows:
        if blank := [role for role, value in row.items() if not value]:
            raise FuzzGANError(f"Line {line} of {table} has no {blank[0]}.")
        split = split_named(row.get("split", ""))
        if "split" in row and not split:
            raise FuzzGANError(
                f"Line {line} of {table}: the split {row['split']!r} is not train, val or test."
            )
        try:
            name = files.find(row["path"], split)
        except LookupError as error:
            raise FuzzGANError(f"Line {line} of {table}: {error}.") from None
        if splits[split].setdefault(name, row["label"]) != row["label"]:
            raise FuzzGANError(f"Line {line} of {table} gives {name} a second label.")
    if not splits:
        raise FuzzGANError(f"{table} lists no images.")
    labels = {label for images in splits.values() for label in images.values()}
    numbers = {label: str(n) for label in labels if (n := whole_number(label)) is not None}
    if not order:
        _refuse_two_spellings(labels, table)
        _refuse_missing_numbers(labels - numbers.keys(), len({*numbers.values()}), rows, table)
    numbered = len(numbers) == len(labels) and not order
    spelt = numbers if numbered else {label: label for label in labels}
    parts = [
        files_part(split, table.parent, list(images), [spelt[label] for label in images.values()])
        for split, images in splits.items()
    ]
    return Listing(parts, numbered, order=order)


def _refuse_missing_numbers(words: set[str], numbers: int, rows: list[Row], table: Path) -> None:
    """Among words NA may be a class, and so may -1 beside 0 and 1."""
    marks = (*MISSING, "-1") if numbers > 2 else MISSING
    if numbers > 1 and words and all(word.lower() in marks for word in words):
        lines = [line for line, row in rows if row["label"] in words]
        raise FuzzGANError(
            f"In {table} the labels are numbers, but {some(sorted(words))} marks a missing one on "
            f"line {some(lines)}. Give a label there, or remove the line."
        )


def _refuse_two_spellings(labels: set[str], table: Path) -> None:
    """Letters may differ by case alone, as "a" and "A" do. Words that do are typing slips."""
    spellings = defaultdict(set)
    for label in labels:
        spellings[composed(label).casefold()].add(composed(label))
    for word, found in spellings.items():
        if len(found) > 1 and len(word) > 1:
            raise FuzzGANError(f"{table} spells one label in several ways: {some(sorted(found))}")
