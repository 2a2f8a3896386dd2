"""The one place that stands in for every outside host."""

import os
from pathlib import Path

MIRROR_VARIABLE = "FUZZGAN_MIRROR"


def mirror_of(subject: str, root: Path) -> Path | str | None:
    """The folder or URL that holds this subject's files. A relative folder starts at `root`."""
    mirror = os.environ.get(MIRROR_VARIABLE, "")
    if mirror.startswith(("http://", "https://")):
        return f"{mirror.rstrip('/')}/{subject}/"
    return root / Path(mirror).expanduser() / subject if mirror else None
