"""Finding the image that a table names, perhaps without its folder or its extension."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from fuzzgan.core.errors import some
from fuzzgan.core.spreadsheet import whole_number
from fuzzgan.layouts.folders import images_under
from fuzzgan.layouts.listing import composed, split_named


def _key(name: str) -> str:
    """A spreadsheet writes 007 as 7."""
    return composed(name) if (number := whole_number(name)) is None else str(number)


class TableFiles:
    """Paths start at the table's folder."""

    def __init__(self, table: Path) -> None:
        self._root, self._split = table.parent, split_named(table.stem)

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in images_under(self._root):
            steps = file.split("/")
            for ending in ("/".join(steps[start:]) for start in range(len(steps))):
                for name in (ending, ending.rpartition(".")[0]):
                    found[_key(name)].append(file)
        return found

    def find(self, cell: str, split: str | None) -> str:
        """Where several folders have the name, the row's `split` or the table's name chooses."""
        name = cell.replace("\\", "/")
        for spelling in (name, composed(name)):
            if (self._root / spelling).is_file():
                return spelling
        files, split = self._by_ending.get(_key(name), []), split or self._split
        if not files:
            raise LookupError(f"there is no file {self._root / name}, and no image of that name")
        in_split = [f for f in files if split and split_named(f.rpartition("/")[0]) == split]
        if len(in_split or files) > 1:
            raise LookupError(f"{name} could be any of {some(files, 4)}. Give its whole path")
        return (in_split or files)[0]
