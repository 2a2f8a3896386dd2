"""Reading a suite: PNGs in a folder for each class, manifest.csv and summary.json."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch
from PIL import Image
from pydantic import ConfigDict
from torch import Tensor

from fuzzgan.classifiers.settings import Preprocessing
from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.files import read_versioned
from fuzzgan.core.settings import Count, CountOrZero, Section, validate
from fuzzgan.core.spreadsheet import from_text
from fuzzgan.data.images import Images, Shape
from fuzzgan.data.pictures import DECODING_ERRORS, MAX_PIXELS, Framing

FORMAT_VERSION = 2
RANGES = "ranges.safetensors"
COLUMNS = (
    "file",
    "label",
    "predicted",
    "neuron",
    "target_confidence",
    "referee_confidence",
    "source",
)
# Some suites lack these.
LATER_COLUMNS = ("auditor_confidence", "digest", "cause")


class _Summary(Section):
    """The fields of summary.json that reading, replaying and measuring need."""

    model_config = ConfigDict(extra="ignore")
    id: str
    classes: list[str]
    image_shape: tuple[Literal[1, 3], Count, Count]
    tests: CountOrZero
    target_fingerprint: str
    layers: list[str]
    preprocessing: Preprocessing | None = None
    timm_architecture: str | None = None
    framing: Framing | None = None
    output: str | None = None
    weights_key: str | None = None
    channel_axes: list[int] | None = None
    problems: list[str] = []  # noqa: RUF012


@dataclass(frozen=True)
class Suite:
    """`manifest` holds the columns of manifest.csv, as text."""

    folder: Path
    tests: Images
    predicted: Tensor
    manifest: dict[str, list[str]]
    summary: dict[str, Any]

    @property
    def files(self) -> list[str]:
        return self.manifest["file"]

    @property
    def sources(self) -> list[str]:
        """The name of the real image that each test was made from, if any."""
        return self.manifest["source"]

    def without(self, files: Container[str]) -> "Suite":
        rows = [row for row, file in enumerate(self.files) if file not in files]
        manifest = {name: [cells[row] for row in rows] for name, cells in self.manifest.items()}
        kept = torch.tensor(rows, dtype=torch.long)
        return Suite(self.folder, self.tests[kept], self.predicted[kept], manifest, self.summary)


def is_suite(folder: Path) -> bool:
    return (folder / "summary.json").is_file() and (folder / "manifest.csv").is_file()


def _pixels(folder: Path, files: list[str], shape: Shape) -> Tensor:
    channels, height, width = shape
    if height * width > MAX_PIXELS:
        raise ValueError(f"its tests have more than {MAX_PIXELS:,} pixels")
    pixels = np.empty((len(files), height, width, channels), np.uint8)
    for row, file in enumerate(files):
        if (path := Path(file)).anchor or ".." in path.parts:
            raise ValueError(f"{file} lies outside its folder")
        try:
            with Image.open(folder / path, formats=["PNG"]) as image:
                if (image.size, image.mode) != ((width, height), "L" if channels == 1 else "RGB"):
                    raise ValueError("it has another size or other colours than the suite's tests")
                pixels[row] = np.asarray(image).reshape(height, width, channels)
        except DECODING_ERRORS as error:
            raise ValueError(f"{file}: {error}") from error
    return torch.from_numpy(pixels).permute(0, 3, 1, 2)


def row_digests(tests: Images) -> list[str]:
    return [tests[row : row + 1].digest() for row in range(len(tests))]


def _altered(tests: Images, manifest: dict[str, list[str]]) -> str:
    """Which tests are not as they were made, as far as the suite can tell."""
    files, now = manifest["file"], row_digests(tests)
    if any(manifest["digest"]):
        rows = zip(files, manifest["digest"], now, strict=True)
        suspects = [file for file, then, digest in rows if then != digest]
    else:
        # A copy leaves two equal images, and a new label one that is alone in its folder.
        pixels = row_digests(Images(tests.pixels, 0 * tests.labels))
        places = [
            (Path(f).parent, label) for f, label in zip(files, manifest["label"], strict=True)
        ]
        images, labelled = Counter(pixels), Counter(places)
        usual = {folder: label for (folder, label), _ in reversed(labelled.most_common())}
        suspects = [
            file
            for file, image, (folder, label) in zip(files, pixels, places, strict=True)
            if images[image] > 1 or usual[folder] != label
        ]
    found = (
        f"look at the image and label of {some(suspects, 4)}" if suspects else "its digest differs"
    )
    return (
        f"it was altered after it was made: {found}. Restore it. To leave tests out, list them "
        "as wrong labels."
    )


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet may have sorted the rows. Files are numbered as they were found."""
    numbers = table["file"].map(lambda file: Path(file).stem.zfill(12))
    return table.loc[numbers.sort_values(kind="stable").index]


def load_suite(folder: Path) -> Suite:
    title = f"Cannot read the suite in {folder}"
    try:
        stored = read_versioned(folder / "summary.json", FORMAT_VERSION)
        summary = validate(_Summary, stored, title="summary.json has bad fields")
        # As text: a class may be called "007" or "NA".
        table = pd.read_csv(folder / "manifest.csv", dtype=str, keep_default_na=False).fillna("")
        if len(table) != summary.tests:
            raise ValueError(f"its manifest lists {len(table)} of {summary.tests} tests")
        table = _in_order(table.assign(**{n: "" for n in LATER_COLUMNS if n not in table}))
        manifest = {
            name: list(map(from_text, table[name].tolist())) for name in COLUMNS + LATER_COLUMNS
        }
        judged = table["referee_confidence"].mask(table["cause"] != "", "1")
        pd.concat([table["target_confidence"], judged]).astype(float)  # Or a line is cut short.
        index = {name: number for number, name in enumerate(summary.classes)}
        labels, predicted = (
            torch.tensor([index[name] for name in manifest[column]], dtype=torch.long)
            for column in ("label", "predicted")
        )
        tests = Images(_pixels(folder, manifest["file"], summary.image_shape), labels)
        if tests.digest() != summary.id:
            raise ValueError(_altered(tests, manifest))
    except KeyError as error:
        raise FuzzGANError(f"{title}: no column or class {error}") from error
    except (FuzzGANError, OSError, ValueError, MemoryError) as error:
        raise FuzzGANError(f"{title}: {error}") from error
    return Suite(folder, tests, predicted, manifest, summary.model_dump() | stored)
