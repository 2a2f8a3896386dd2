"""Suites on disk: PNGs in a folder for each class, manifest.csv and summary.json."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch import Tensor

from fuzzgan.coverage.ranges import Ranges
from fuzzgan.data.images import Images
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import atomic_folder, read_json, write_json
from fuzzgan.fuzzing.loop import Findings
from fuzzgan.networks.weights import fingerprint
from fuzzgan.spreadsheet import from_text, write_csv
from fuzzgan.target.adapter import unwrapped
from fuzzgan.target.model import Target

FORMAT_VERSION = 1
RANGES = "ranges.safetensors"
COLUMNS = ("file", "neuron", "target_confidence", "referee_confidence", "source")
MAX_FOLDER_NAME = 100
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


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


def png_of(pixels: Tensor, compression: int = 1) -> bytes:
    image = Image.fromarray(pixels.permute(1, 2, 0).squeeze(2).numpy())
    image.save(file := BytesIO(), "PNG", compress_level=compression)
    return file.getvalue()


def _folder_names(classes: list[str]) -> list[str]:
    """Percent-encoded, so that none can leave the suite's folder, and fit for any system."""
    encoded = (quote(name, safe="", errors="replace").replace(".", "%2E") for name in classes)
    names = [name[:MAX_FOLDER_NAME] or "%" for name in encoded]
    alike = Counter(name.lower() for name in names)
    return [
        f"{name}+{index}" if alike[name.lower()] > 1 or WINDOWS_DEVICE.fullmatch(name) else name
        for index, name in enumerate(names)
    ]


def save_suite(
    folder: Path,
    findings: Findings,
    target: Target,
    classes: list[str],
    about: dict[str, Any],
    seed_names: list[str] | None = None,
    ranges: Ranges | None = None,
) -> None:
    """`about` joins the summary. The folder appears whole, or not at all."""
    labels, folders = findings.tests.labels.tolist(), _folder_names(classes)
    files = [f"{folders[label]}/{number:06}.png" for number, label in enumerate(labels)]
    manifest = {
        "file": files,
        "label": [classes[label] for label in labels],
        "predicted": [classes[label] for label in findings.predicted.tolist()],
        "neuron": [target.neuron_names[neuron] for neuron in findings.neurons.tolist()],
        "target_confidence": list(findings.target_confidence.numpy()),
        "referee_confidence": list(findings.referee_confidence.numpy()),
        "source": [seed_names[row] if seed_names else "" for row in findings.starts.tolist()],
    }
    summary = {
        "format_version": FORMAT_VERSION,
        "id": findings.tests.digest(),
        **about,
        "classes": classes,
        "image_shape": list(findings.tests.pixels.shape[1:]),
        "target_fingerprint": fingerprint(unwrapped(target.network)),
        "layers": target.layers,
        "layer_sizes": target.layer_sizes,
        "candidates": findings.attempts,
        "tests": len(files),
        "stopped": findings.stopped,
        "coverage": findings.coverage,
        "layer_coverage": findings.layer_coverage,
        "uncovered": [target.neuron_names[neuron] for neuron in findings.uncovered.tolist()],
    }
    with atomic_folder(folder) as scratch:
        for place in {(scratch / file).parent for file in files}:
            place.mkdir(exist_ok=True)
        for file, pixels in zip(files, findings.tests.pixels, strict=True):
            (scratch / file).write_bytes(png_of(pixels))
        if ranges:
            ranges.save(scratch / RANGES)
        write_csv(scratch / "manifest.csv", manifest)
        write_json(scratch / "summary.json", summary)


def load_suite(folder: Path) -> Suite:
    try:
        summary = read_json(folder / "summary.json")
        if summary["format_version"] != FORMAT_VERSION:
            found = summary["format_version"]
            raise ValueError(f"it has format {found}, and this FuzzGAN reads {FORMAT_VERSION}")
        # As text: a class may be called "007" or "NA".
        manifest = pd.read_csv(folder / "manifest.csv", dtype=str, keep_default_na=False)
        manifest = manifest.map(from_text)
        if len(manifest) != summary["tests"]:
            raise ValueError(f"its manifest lists {len(manifest)} of {summary['tests']} tests")
        channels, height, width = summary["image_shape"]
        pixels = np.empty((len(manifest), height, width, channels), np.uint8)
        for row, file in enumerate(manifest["file"]):
            if Path(file).is_absolute() or ".." in Path(file).parts:
                raise ValueError(f"{file} lies outside its folder")
            with Image.open(folder / file, formats=["PNG"]) as image:
                if (image.size, len(image.getbands())) != ((width, height), channels):
                    raise ValueError(f"{file} has another size or other colours than its tests")
                pixels[row] = np.asarray(image).reshape(height, width, channels)
        index = {name: number for number, name in enumerate(summary["classes"])}
        labels, predicted = (
            torch.tensor([index[name] for name in manifest[column]], dtype=torch.long)
            for column in ("label", "predicted")
        )
        columns = {name: list(manifest[name]) for name in COLUMNS}
    except KeyError as error:
        raise FuzzGANError(
            f"Cannot read the suite in {folder}: no field or class {error}"
        ) from error
    except (OSError, ValueError, TypeError, SyntaxError) as error:
        raise FuzzGANError(f"Cannot read the suite in {folder}: {error}") from error
    tests = Images(torch.from_numpy(pixels).permute(0, 3, 1, 2), labels)
    return Suite(folder, tests, predicted, columns, summary)
