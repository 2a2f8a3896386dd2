"""The blind study's page. It is never given the key."""

from pathlib import Path

from torch import Tensor

from fuzzgan.data.images import png_of
from fuzzgan.paper.study.answers import CANNOT_TELL, COLUMNS
from fuzzgan.report.templating import inline, write_page


def write_study_page(study: str, classes: list[str], pixels: Tensor, path: Path) -> None:
    data = {
        "study": study,
        "classes": classes,
        "columns": COLUMNS,
        "cannotTell": CANNOT_TELL,
        # Uncompressed, so that all have one length: generated images may pack worse.
        "images": [inline(png_of(image, compression=0)) for image in pixels],
    }
    write_page("study", "Real or generated?", data, path, "fuzzgan.paper.study")
