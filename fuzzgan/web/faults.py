"""The fault browser: one page for a suite."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from fuzzgan.fuzzing.review import LIST_NAME
from fuzzgan.fuzzing.suite import Suite
from fuzzgan.web.page import inline, write_page

FAULTS_PAGE = "faults.html"
# Of PNG files. A page with more would open slowly, so it shows the suite's own files.
MAX_INLINE_BYTES = 30_000_000


@dataclass(frozen=True)
class Verdicts:
    """The auditor's confidence in each label, the confirmed faults' rows, and its `problems`."""

    auditor: list[float | None]
    confirmed: list[int]
    problems: list[str]

    @classmethod
    def of_audit(cls, audit: dict[str, Any], problems: list[str]) -> Self:
        rows = sorted(row for pair in audit["confusions"] for row in pair["tests"])
        return cls(audit["auditor"], rows, problems)


def _pictures(suite: Suite, folder: Path) -> dict[str, Any]:
    paths = [suite.folder / file for file in suite.files]
    if sum(path.stat().st_size for path in paths) <= MAX_INLINE_BYTES:
        return {"images": [inline(path.read_bytes()) for path in paths]}
    return {"folder": quote(Path(os.path.relpath(suite.folder, folder)).as_posix())}


def write_faults_page(model: str, suite: Suite, verdicts: Verdicts, folder: Path) -> None:
    summary, manifest = suite.summary, suite.manifest
    confidences = {
        judge: [round(float(cell), 4) for cell in manifest[f"{judge}_confidence"]]
        for judge in ("target", "referee")
    }
    about = ("id", "classes", "criterion", "coverage", "image_shape")
    data = {
        **{key: summary[key] for key in (*about, "layers", "layer_sizes", "layer_coverage")},
        **{column: manifest[column] for column in ("file", "neuron", "source")},
        **confidences,
        "auditor": [value and round(value, 4) for value in verdicts.auditor],
        "confirmed": verdicts.confirmed,
        "problems": summary["problems"] + verdicts.problems,
        "label": suite.tests.labels.tolist(),
        "predicted": suite.predicted.tolist(),
        "list_name": LIST_NAME,
        **_pictures(suite, folder),
    }
    write_page("faults", f"Faults of {model}", data, folder / FAULTS_PAGE)
