"""Reading the CSV files that raters saved from a study's page."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.spreadsheet import read_rows, whole_number
from fuzzgan.paper.study.design import Key

COLUMNS = ("study", "rater", "image", "origin", "class_number")
ORIGINS = ("real", "generated")
CANNOT_TELL = "none"
NOT_ANSWERS = ("readme.md", "thumbs.db", "desktop.ini")

# Whether the image was called generated, and the class read, if any.
Answer = tuple[bool, int | None]


@dataclass(frozen=True)
class Answers:
    """Each rater's, in the order shown. `refused` names the files for each other study."""

    raters: list[list[Answer]]
    refused: dict[str, list[str]]


def _files(folder: Path) -> list[Path]:
    """Not what systems, archivers and open spreadsheets leave beside them."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and path.name.lower() not in NOT_ANSWERS
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]


def _parsed(row: dict[str, str], key: Key, where: str) -> tuple[int, Answer]:
    image, read = whole_number(row["image"]), whole_number(row["class_number"])
    images, classes = len(key.labels), len(key.classes)
    fits = {
        "image": (image is not None and 1 <= image <= images, f"from 1 to {images}"),
        "origin": (row["origin"] in ORIGINS, " or ".join(ORIGINS)),
        "class_number": (
            row["class_number"] == CANNOT_TELL or (read is not None and read < classes),
            f"from 0 to {classes - 1}, or {CANNOT_TELL}",
        ),
    }
    for column, (fine, wanted) in fits.items():
        if not fine:
            raise FuzzGANError(f"{where}: {column} should be {wanted}, not {row[column]!r}.")
    return image or 0, (row["origin"] == "generated", read)


def read_answers(folder: Path, key: Key) -> Answers:
    """A file may hold several raters, and a rater whose file came twice counts once."""
    given: dict[str, dict[int, tuple[Answer, Path]]] = defaultdict(dict)
    refused: dict[str, set[str]] = defaultdict(set)
    for path in _files(folder):
        rows = read_rows(path, {name: [name] for name in COLUMNS}, any_encoding=True)
        if not rows:
            raise FuzzGANError(f"{path} holds no answers.")
        for line, cells in rows:
            row, where = {k: v.lower() for k, v in cells.items()}, f"Line {line} of {path}"
            if blank := [column for column, cell in row.items() if not cell]:
                raise FuzzGANError(f"{where} has no {blank[0]}.")
            if row["study"] != key.study:
                refused[row["study"]].add(path.relative_to(folder).as_posix())
                continue
            image, answer = _parsed(row, key, where)
            earlier, source = given[row["rater"]].setdefault(image, (answer, path))
            if earlier != answer:
                raise FuzzGANError(
                    f"{where}: the rater {row['rater']} gave image {image} another answer "
                    f"in {source}. Keep one of the two."
                )
    images = range(1, len(key.labels) + 1)
    for rater, answers in given.items():
        if lacking := [image for image in images if image not in answers]:
            _, source = next(iter(answers.values()))
            raise FuzzGANError(f"{source} lacks {rater}'s answer for image {some(lacking)}.")
    return Answers(
        [[given[rater][image][0] for image in images] for rater in sorted(given)],
        {study: sorted(files) for study, files in refused.items()},
    )
