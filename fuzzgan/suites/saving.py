"""Writing a suite."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.files import atomic_folder, write_json
from fuzzgan.core.spreadsheet import write_csv
from fuzzgan.coverage.ranges import Ranges
from fuzzgan.data.images import Images, png_of
from fuzzgan.suites.suite import FORMAT_VERSION, RANGES, row_digests

MAX_FOLDER_NAME = 100
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Findings:
    """The tests in the order found, with each one's start, and their coverage.

    `doubted` are the finds that the auditor kept out. Its confidence is NaN if it was not asked.
    """

    tests: Images
    starts: Tensor
    predicted: Tensor
    neurons: Tensor
    target_confidence: Tensor
    referee_confidence: Tensor
    auditor_confidence: Tensor
    doubted: Images
    attempts: int
    stopped: str
    coverage: float
    layer_coverage: list[float]
    uncovered: Tensor


def _folder_names(classes: list[str]) -> list[str]:
    """Percent-encoded, so that none can leave the suite's folder, and fit for any system."""
    encoded = (quote(name, safe="", errors="replace").replace(".", "%2E") for name in classes)
    names = [name[:MAX_FOLDER_NAME] or "%" for name in encoded]
    alike = Counter(name.lower() for name in names)
    return [
        f"{name}+{index}" if alike[name.lower()] > 1 or WINDOWS_DEVICE.fullmatch(name) else name
        for index, name in enumerate(names)
    ]


def _cells(confidences: Tensor) -> list[Any]:
    return ["" if math.isnan(value) else value for value in confidences.numpy()]


def save_suite(
    folder: Path,
    findings: Findings,
    target: Classifier,
    classes: list[str],
    about: dict[str, Any],
    seed_names: list[str] | None = None,
    ranges: Ranges | None = None,
    causes: list[str] | None = None,
) -> None:
    """`about` joins the summary. The folder appears whole, or not at all.

    Tests that have `causes` were aimed at no neuron. Only they need the latest format.
    """
    labels, folders = findings.tests.labels.tolist(), _folder_names(classes)
    files = [f"{folders[label]}/{number:06}.png" for number, label in enumerate(labels)]
    manifest: dict[str, list[Any]] = {
        "file": files,
        "label": [classes[label] for label in labels],
        "predicted": [classes[label] for label in findings.predicted.tolist()],
        "neuron": [target.neuron_names[neuron] for neuron in findings.neurons.tolist()],
        "target_confidence": list(findings.target_confidence.numpy()),
        "referee_confidence": _cells(findings.referee_confidence),
        "source": [seed_names[row] if seed_names else "" for row in findings.starts.tolist()],
        "auditor_confidence": _cells(findings.auditor_confidence),
        "digest": row_digests(findings.tests),
    }
    if causes is not None:
        manifest |= {"neuron": [""] * len(files), "cause": causes}
    summary = {
        "format_version": 1 if causes is None else FORMAT_VERSION,
        "id": findings.tests.digest(),
        **about,
        "classes": classes,
        "image_shape": list(findings.tests.pixels.shape[1:]),
        "target_fingerprint": target.fingerprint(),
        "layers": target.layers,
        "channel_axes": target.channel_axes,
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
