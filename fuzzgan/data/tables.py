"""Listing a CSV file of paths and labels."""

from collections import defaultdict
from pathlib import Path

from fuzzgan.data.listing import Listing, composed, files_part, split_named
from fuzzgan.data.pictures import EXTENSIONS
from fuzzgan.errors import FuzzGANError, some
from fuzzgan.spreadsheet import read_rows, whole_number

HEADINGS = {
    "path": ("path", "filepath", "imagepath", "file", "filename", "image", "imagename", "img"),
    "label": ("label", "labels", "class", "classname", "category", "target", "classid"),
    "split": ("split", "set", "subset"),
}


def _is_data(cells: list[str]) -> bool:
    return len(cells) == 2 and cells[0].lower().endswith(EXTENSIONS)


def list_table(table: Path) -> Listing:
    """Paths start at the table's folder."""
    splits: dict[str | None, dict[str, str]] = defaultdict(dict)
    for line, row in read_rows(table, HEADINGS, ["split"], _is_data):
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
    numbers = {label: str(n) for label in labels if (n := whole_number(label)) is not None}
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
