"""Choosing the oracle of a search by conditions."""

from pathlib import Path
from typing import Any

import numpy as np

from fuzzgan.checking.examination import Examination
from fuzzgan.networks.backbone import pretrained_file
from fuzzgan.oracle.kinship import is_related
from fuzzgan.oracle.originals import OracleSettings
from fuzzgan.oracle.readers import OFFLINE


def choose_oracle(found: Examination, settings: OracleSettings, root: Path) -> dict[str, Any]:
    """Its kind, the section of any model that it needs, and why there is none.

    That model is fetched now, so that a run without a network ends at once.
    """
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
    pretrained_file(getattr(settings, section).weights, root, OFFLINE.format(section))
    return {"kind": kind, "section": section}
