"""Fetch the data set. The data is never a DVC output, since DVC deletes those; a manifest is."""

import os
from pathlib import Path
from typing import Annotated, Any

from fuzzgan.core.errors import warn
from fuzzgan.core.files import write_json
from fuzzgan.core.settings import Section
from fuzzgan.downloads.lsun import LsunDownloadSettings, get_lsun
from fuzzgan.downloads.lsun_store import LsunPrepareSettings, prepare_lsun
from fuzzgan.downloads.mnist import MnistDownloadSettings, download_mnist
from fuzzgan.downloads.registry import DOWNLOADS, PREPARATIONS
from fuzzgan.steps.job import DataFolder, Json, Out, Root, Setting

Preparation = Annotated[Section, Setting("prepare", PREPARATIONS)]


def download(
    settings: Annotated[
        MnistDownloadSettings | LsunDownloadSettings, Setting("download", DOWNLOADS)
    ],
    preparation: Preparation,
    folder: DataFolder,
    root: Root,
    out: Annotated[Path, Out("{subject}.json", under="downloads")],
) -> None:
    if isinstance(settings, MnistDownloadSettings):
        download_mnist(folder, settings, root)
        write_json(out, {"md5": settings.md5.model_dump()})
    else:
        uncapped = not getattr(preparation, "images_per_category", None)
        write_json(out, get_lsun(Path(os.path.relpath(folder, root)), settings, root, uncapped))


def prepare(
    settings: Preparation,
    manifest: Annotated[dict[str, Any], Json("{subject}.json", under="downloads")],
    folder: DataFolder,
    root: Root,
    out: Annotated[Path, Out("data.json")],
) -> None:
    """Decode it once, where it needs that. The stores stay beside the downloads."""
    if isinstance(settings, LsunPrepareSettings):
        manifest = prepare_lsun(folder, manifest, settings, root)
        for name, keys in manifest["skipped"].items():
            warn([f"{name}: skipped {len(keys):,} undecodable records, named in {out}"])
    write_json(out, manifest)
