"""Listing a CSV file of paths and labels."""

from collections import defaultdict
from pathlib import Path

from fuzzgan.data.listing import Listing, composed, files_part, split_named
from fuzzgan.data.pictures import EXTENSIONS
from fuzzgan.data.table_files import TableFiles
from fuzzgan.errors import FuzzGANError, some
from fuzzgan.spreadsheet import NoHeadings, Row, read_rows, whole_number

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


def _rows(table: Path) -> tuple[list[Row], list[str] | None]:
    """And the classes, if each has a column of 0 and 1 in place of a column of labels."""
    try:
        return read_rows(table, HEADINGS, ["split"], _is_data), None
    except NoHeadings as lacking:
        try:
            rows = read_rows(table, HEADINGS, ["split", "label"], others=OTHER)
        except NoHeadings:
            raise lacking from None
        others = [role for role in rows[0][1] if role not in HEADINGS] if rows else []
        flags = [role for role in others if {_flag(row[role]) for _, row in rows} <= {0, 1}]
        if len(flags) < 2:
            raise
    classes, labelled = [role.removeprefix(OTHER) for role in flags], []
    for line, row in rows:
        marked = [name for name, role in zip(classes, flags, strict=True) if _flag(row[role])]
        if len(marked) != 1:
            raise FuzzGANError(
                f"Line {line} of {table} marks {some(marked) or 'no class'}. An image needs a 1 in "
                f"exactly one of the columns {some(classes)}."
            )
        cells = {role: cell for role, cell in row.items() if role in HEADINGS}
        labelled.append((line, cells | {"label": marked[0]}))
    return labelled, classes


def list_table(table: Path) -> Listing:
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
