"""The classes in the model's order: from a list that the user gives, or from the labels."""

import ast
import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.spreadsheet import read_text, whole_number
from fuzzgan.layouts.listing import Listing, composed, split_named

MAX_CLASSES = 100_000
# Names, a file of them, or their text.
ClassList = Iterable[str | int] | Mapping[Any, Any] | str | PathLike[str]


def _in_order(mapping: Mapping[Any, Any]) -> list[Any]:
    """From index to name, as in a Hugging Face config, or back, as in class_to_idx."""
    mapping = mapping.get("id2label", mapping)
    if len(lists := [value for value in mapping.values() if isinstance(value, list)]) == 1:
        return lists[0]
    forward, back = list(mapping.items()), [(index, name) for name, index in mapping.items()]
    # Where both sides are numbers, the one that is not text is the index.
    for pairs in (back, forward) if all(isinstance(i, int) for i, _ in back) else (forward, back):
        names = {whole_number(str(index)): name for index, name in pairs}
        for first in (0, 1):
            if names.keys() == {*range(first, first + len(pairs))}:
                return [names[first + index] for index in range(len(pairs))]
    raise ValueError("it should pair each name with an index, from 0 and with no gap")


def _parsed(text: str) -> Any:
    if re.match(r"""\[\s*'|\{\s*['\d]""", text):  # As Python prints it.
        return ast.literal_eval(text)
    if re.match(r"""[\[{]\s*["\d\[]""", text):
        return json.loads(text)
    if len(lines := text.splitlines()) == 1:
        delimiter = max(",;\t", key=text.count)
        lines = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    names = [name for line in lines if (name := line.strip().rstrip(",;"))]
    pairs = [re.fullmatch(r"(\d+)\s*[,;:\t]\s*(.+)", name) for name in names]
    return {pair[1]: pair[2] for pair in pairs if pair} if all(pairs) else names


def class_list(given: ClassList) -> list[str]:
    """A file has a name on each line, all on one line, or JSON."""
    listed: Any = given
    try:
        if isinstance(given, PathLike) or (isinstance(given, str) and Path(given).is_file()):
            listed = read_text(Path(given))
            listed = json.loads(listed) if Path(given).suffix.lower() == ".json" else listed
        listed = _parsed(listed.strip()) if isinstance(listed, str) else listed
        listed = _in_order(listed) if isinstance(listed, Mapping) else listed
        listed = listed.tolist() if hasattr(listed, "tolist") else list(listed)
        if len(listed) < 2 or not all(isinstance(name, str | Integral) for name in listed):
            raise ValueError("it should be several names, or a UTF-8 file of them")
    except (OSError, ValueError, TypeError, SyntaxError, RecursionError, csv.Error) as error:
        raise FuzzGANError(f"Cannot read the list of classes {given!s:.200}: {error}") from error
    return _distinct([str(name) for name in listed])


def _distinct(given: Sequence[str]) -> list[str]:
    names = list(map(composed, given))
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise FuzzGANError(f"The list of classes has a name twice: {some(twice)}")
    return names


def _numbered_classes(numbers: list[int], outputs: int | None) -> Sequence[int]:
    """Numbers are indices from 0, unless only another reading suits the model's `outputs`."""
    if outputs == len(numbers) or numbers[-1] >= MAX_CLASSES:
        return numbers
    first = int(numbers[0] > 0 and numbers[-1] == outputs)
    return range(first, numbers[-1] + 1)


def _own_classes(listing: Listing, found: list[str], outputs: int | None) -> list[str]:
    if listing.order:
        used = [name for name in listing.order if name in found]
        return used if outputs == len(used) else listing.order
    if listing.numbered:
        return list(map(str, _numbered_classes(sorted({*map(int, found)}), outputs)))
    splits = [label for label in found if split_named(label)]
    if 2 * len(splits) > len(found) and len({*map(split_named, splits)}) > 1:
        raise FuzzGANError(
            f"{some(splits)} look like splits, and nothing gives their images' classes. Put a "
            "folder for each class in them, or give a CSV file of paths and labels. If they are "
            "classes, name them with --classes."
        )
    return list(dict.fromkeys(map(composed, sorted({*found, *listing.empty_classes}))))


def class_indices(
    listing: Listing, given: Sequence[str] | None, outputs: int | None = None
) -> tuple[list[str], dict[str, int]]:
    """The classes in the model's order, and each label's place among them.

    The order is taken over all splits together, so a class that one lacks shifts nothing.
    """
    found = sorted({label for part in listing.parts for label in part.labels})
    names = _distinct(_own_classes(listing, found, outputs) if given is None else given)
    place = {name: index for index, name in enumerate(names)}
    if not (unknown := [label for label in found if composed(label) not in place]):
        return names, {label: place[composed(label)] for label in found}
    if listing.numbered:
        numbers = _numbered_classes(sorted({*map(int, found)}), len(names))
        if len(numbers) <= len(names):
            index = {number: index for index, number in enumerate(numbers)}
            return names, {label: index[int(label)] for label in found}
    raise FuzzGANError(f"The data has labels that are not among the classes: {some(unknown)}")
