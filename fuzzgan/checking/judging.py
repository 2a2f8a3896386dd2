"""Choosing the oracle of a search by conditions."""

from pathlib import Path
from typing import Any

import numpy as np

from fuzzgan.checking.examination import Examination
from fuzzgan.networks.backbone import pretrained_file
from fuzzgan.oracle.kinship import is_related
from fuzzgan.oracle.originals import OracleSettings

OFFLINE = (
    "Fetch it once with a network, give --set oracle.{}.weights=FILE.safetensors, or go on with "
    "unjudged tests: --set oracle.kind=none"
)


def choose_oracle(found: Examination, settings: OracleSettings) -> dict[str, Any]:
    """Its kind, the section of any model that it needs, and why there is none."""
    counts = np.bincount(found.splits.joined.labels)
    is_few = found.accuracy is not None and (
        np.count_nonzero(counts) < 2 or np.median(counts[counts > 0]) < settings.min_class_images
    )
    if settings.kind == "none":
        return {"kind": "none", "why": "you chose that"}
    if settings.kind == "auto" and found.referee is not None:
        return {"kind": "referee"}
    if settings.kind == "auto" and found.is_imagenet:
        kind, sections = "stock", ("stock", "spare")
    elif is_few:
        least = settings.min_class_images
        return {
            "kind": "none",
            "why": f"a judge needs {least} images of most classes, and two classes",
        }
    else:
        kind, sections = "head", ("backbone", "stock")
    # A judge of the target's family would share its mistakes.
    section = sections[is_related(found.network.model, getattr(settings, sections[0]))]
    return {"kind": kind, "section": section}


def oracle_weights(chosen: dict[str, Any], settings: OracleSettings, root: Path) -> Path | None:
    if not (section := chosen.get("section")):
        return None
    return pretrained_file(getattr(settings, section).weights, root, OFFLINE.format(section))
