"""The fault browser: one page for a suite."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from torch import Tensor

from fuzzgan.core.files import write_bytes
from fuzzgan.coverage.registry import CRITERIA
from fuzzgan.data.images import png_of
from fuzzgan.report.templating import inline, write_page
from fuzzgan.suites.review import LIST_NAME
from fuzzgan.suites.suite import Suite

FAULTS_PAGE = "faults.html"
# Of PNG files. A page with more would open slowly, so it shows the suite's own files.
MAX_INLINE_BYTES = 30_000_000
MEANINGS = {
    "nc": "It counts as covered once some test makes it one of the stronger in its layer.",
    "kmnc": "Its usual range is cut into sections, each covered once some test falls in it.",
    "nbc": "It is covered once tests have pushed it past both ends of its usual range.",
    "snac": "It is covered once some test pushes it above its usual range.",
    "tknc": "It is covered once some test makes it lead its layer.",
    "nlc": "Coverage here is no share: it grows as the tests make neurons vary together.",
}


def _pictures(suite: Suite, folder: Path, originals: Sequence[Tensor]) -> dict[str, Any]:
    paths = [suite.folder / file for file in suite.files]
    if sum(path.stat().st_size for path in paths) * (2 if originals else 1) <= MAX_INLINE_BYTES:
        images = [inline(path.read_bytes()) for path in paths]
        return {"images": images, "originals": [inline(png_of(each)) for each in originals]}
    names = [f"figures/originals/{number:06}.png" for number in range(len(originals))]
    for name, pixels in zip(names, originals, strict=True):
        write_bytes(folder / name, png_of(pixels))
    return {
        "folder": quote(Path(os.path.relpath(suite.folder, folder)).as_posix()),
        "originals": names,
    }


def _judges(suite: Suite) -> str:
    """Who has read the tests."""
    if not suite.tests:
        return "none"
    if "oracle" in suite.summary:
        return "none" if suite.summary["oracle"] == "none" else "oracle"
    return "panel" if all(suite.manifest["auditor_confidence"]) else "referee"


def _finding(suite: Suite) -> str:
    if not suite.tests:
        return "The search found no image that the model gets wrong."
    origin = "a real image, slightly changed" if any(suite.sources) else "drawn by a generator"
    pairs = Counter(zip(suite.manifest["label"], suite.manifest["predicted"], strict=True))
    (label, answer), tests = pairs.most_common(1)[0]
    return (
        f"The model gets every image here wrong: {len(suite.tests):,} in all. "
        f"Each is {origin}. Most often it takes “{label}” for “{answer}” ({tests:,})."
    )


def write_faults_page(
    model: str, suite: Suite, folder: Path, originals: Sequence[Tensor] = (), headline: str = ""
) -> None:
    summary, manifest = suite.summary, suite.manifest
    confidences = {
        judge: [round(float(cell), 4) if cell else None for cell in manifest[f"{judge}_confidence"]]
        for judge in ("target", "referee", "auditor")
    }
    about = ("id", "classes", "coverage", "uncovered", "image_shape", "problems")
    data = {
        **{key: summary[key] for key in (*about, "layers", "layer_sizes", "layer_coverage")},
        **{column: manifest[column] for column in ("file", "neuron", "source", "cause")},
        **confidences,
        "label": suite.tests.labels.tolist(),
        "predicted": suite.predicted.tolist(),
        "is_share": CRITERIA[summary["criterion"]].is_share,
        "counts_neurons": summary["criterion"] in ("nc", "snac", "tknc"),
        "criterion": MEANINGS.get(summary["criterion"], ""),
        "judges": _judges(suite),
        "is_comparison": "old" in summary,
        "list_name": LIST_NAME,
        **_pictures(suite, folder, originals),
        "headline": headline or _finding(suite),
    }
    write_page("faults", f"Faults of {model}", data, folder / FAULTS_PAGE)
