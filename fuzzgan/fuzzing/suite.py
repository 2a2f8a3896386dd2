"""Suites on disk: PNGs in a folder for each class, manifest.csv and summary.json."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch import Tensor

from fuzzgan.data.images import Images
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import read_json, write_json
from fuzzgan.fuzzing.loop import Findings
from fuzzgan.networks.weights import fingerprint
from fuzzgan.target.model import Target

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Suite:
    tests: Images
    predicted: Tensor
    summary: dict[str, Any]


def _folder_name(label: str) -> str:
    """Percent-encoded, so that no class name can leave the suite's folder."""
    return quote(label, safe="").replace(".", "%2E") or "%"


def save_suite(
    folder: Path, findings: Findings, target: Target, classes: list[str], about: dict[str, Any]
) -> None:
    """`about` joins the summary. That is written last, so a folder without it is no suite."""
    if folder.exists() and any(folder.iterdir()):
        raise FuzzGANError(f"{folder} already holds files. Move them, or choose another folder.")
    labels = [classes[label] for label in findings.tests.labels.tolist()]
    files = [f"{_folder_name(label)}/{number:06}.png" for number, label in enumerate(labels)]
    for place in {folder, *((folder / file).parent for file in files)}:
        place.mkdir(parents=True, exist_ok=True)
    for file, pixels in zip(files, findings.tests.pixels, strict=True):
        Image.fromarray(pixels.permute(1, 2, 0).squeeze(2).numpy()).save(folder / file)
    manifest = {
        "file": files,
        "label": labels,
        "predicted": [classes[label] for label in findings.predicted.tolist()],
        "neuron": [target.neuron_names[neuron] for neuron in findings.neurons.tolist()],
        "referee_confidence": findings.confidence.numpy(),
    }
    pd.DataFrame(manifest).to_csv(folder / "manifest.csv", index=False, lineterminator="\n")
    covered = findings.active.any(0).tolist()
    summary = {
        "format_version": FORMAT_VERSION,
        **about,
        "classes": classes,
        "image_shape": list(findings.tests.pixels.shape[1:]),
        "target_fingerprint": fingerprint(target.network),
        "candidates": findings.attempts,
        "tests": len(files),
        "stopped": findings.stopped,
        "coverage": sum(covered) / len(covered),
        "uncovered": [
            name for name, hit in zip(target.neuron_names, covered, strict=True) if not hit
        ],
    }
    write_json(folder / "summary.json", summary)


def load_suite(folder: Path) -> Suite:
    try:
        summary = read_json(folder / "summary.json")
        if summary["format_version"] != FORMAT_VERSION:
            found = summary["format_version"]
            raise ValueError(f"it has format {found}, and this FuzzGAN reads {FORMAT_VERSION}")
        # As text: a class may be called "007" or "NA".
        manifest = pd.read_csv(folder / "manifest.csv", dtype=str, keep_default_na=False)
        if len(manifest) != summary["tests"]:
            raise ValueError(f"its manifest lists {len(manifest)} of {summary['tests']} tests")
        channels, height, width = summary["image_shape"]
        pixels = np.empty((len(manifest), height, width, channels), np.uint8)
        for row, file in enumerate(manifest["file"]):
            with Image.open(folder / file) as image:
                pixels[row] = np.asarray(image).reshape(height, width, channels)
        index = {name: number for number, name in enumerate(summary["classes"])}
        labels, predicted = (
            torch.tensor([index[name] for name in manifest[column]], dtype=torch.long)
            for column in ("label", "predicted")
        )
    except KeyError as error:
        raise FuzzGANError(
            f"Cannot read the suite in {folder}: no field or class {error}"
        ) from error
    except (OSError, ValueError) as error:
        raise FuzzGANError(f"Cannot read the suite in {folder}: {error}") from error
    return Suite(Images(torch.from_numpy(pixels).permute(0, 3, 1, 2), labels), predicted, summary)
