"""The lists of wrong labels that a tester saves from the fault browser."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.spreadsheet import from_text, read_rows
from fuzzgan.suites.suite import Suite, load_suite

LIST_NAME = "wrong_labels"


def _lists_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.name.lower().startswith(LIST_NAME) and path.is_file()
    )


def _marked(suite: Suite, listed: Path) -> Iterator[str]:
    ours, files = suite.summary["id"], set(suite.files)
    rows = read_rows(
        listed,
        {"file": ["file"], "suite": ["suite"]},
        optional=["suite"],
        is_data=lambda cells: len(cells) == 1 and cells[0].endswith(".png"),
        any_encoding=True,
    )
    for line, row in rows:
        # Every suite numbers its files alike, so their names alone would not show a mix-up.
        if row.get("suite", "").lower() not in ("", ours):
            raise FuzzGANError(
                f"Line {line} of {listed} is for the suite {row['suite']}, "
                f"and the one in {suite.folder} is {ours}."
            )
        if (file := from_text(row["file"]).replace("\\", "/")) not in files:
            raise FuzzGANError(f"Line {line} of {listed}: the suite has no test {file!r}.")
        yield file


def load_reviewed(folder: Path, lists: Iterable[Path]) -> tuple[Suite, list[str]]:
    """The suite without the tests in `lists` or in its own lists, and the files of those."""
    suite = load_suite(folder)
    marked = {file for listed in (*_lists_in(folder), *lists) for file in _marked(suite, listed)}
    if marked and len(marked) == len(suite.tests):
        raise FuzzGANError(f"Every test in {folder} is marked as wrongly labelled.")
    return suite.without(marked) if marked else suite, sorted(marked)
