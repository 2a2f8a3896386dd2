"""Reading a suite: PNGs in a folder for each class, manifest.csv and summary.json."""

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

from fuzzgan.data.images import Images, Shape
from fuzzgan.data.pictures import DECODING_ERRORS, MAX_PIXELS
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import read_versioned
from fuzzgan.settings import Count, CountOrZero, Section, validate
from fuzzgan.spreadsheet import from_text
from fuzzgan.target.settings import Preprocessing

FORMAT_VERSION = 1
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


@dataclass(frozen=True)
class Suite:
    """`manifest` holds the `COLUMNS` of manifest.csv, as text."""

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


def load_suite(folder: Path) -> Suite:
    title = f"Cannot read the suite in {folder}"
    try:
        stored = read_versioned(folder / "summary.json", FORMAT_VERSION)
        summary = validate(_Summary, stored, title="summary.json has bad fields")
        # As text: a class may be called "007" or "NA".
        table = pd.read_csv(folder / "manifest.csv", dtype=str, keep_default_na=False).fillna("")
        if len(table) != summary.tests:
            raise ValueError(f"its manifest lists {len(table)} of {summary.tests} tests")
        manifest = {name: list(map(from_text, table[name].tolist())) for name in COLUMNS}
        table[["target_confidence", "referee_confidence"]].astype(float)  # Or a line is cut short.
        index = {name: number for number, name in enumerate(summary.classes)}
        labels, predicted = (
            torch.tensor([index[name] for name in manifest[column]], dtype=torch.long)
            for column in ("label", "predicted")
        )
        pixels = _pixels(folder, manifest["file"], summary.image_shape)
    except KeyError as error:
        raise FuzzGANError(f"{title}: no column or class {error}") from error
    except (FuzzGANError, OSError, ValueError, MemoryError) as error:
        raise FuzzGANError(f"{title}: {error}") from error
    usual = {"preprocessing": None, "timm_architecture": None}
    return Suite(folder, Images(pixels, labels), predicted, manifest, usual | stored)
