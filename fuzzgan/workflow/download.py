"""Fetch the data set. The data is never a DVC output, since DVC deletes those; a manifest is."""

import os
from pathlib import Path

from fuzzgan.data.lsun_download import get_lsun
from fuzzgan.data.mnist_download import download_mnist
from fuzzgan.data.settings import LsunDownloadSettings, LsunPrepareSettings, MnistDownloadSettings
from fuzzgan.files import write_json
from fuzzgan.workflow.stage import Stage


def download_step(stage: Stage) -> None:
    if stage.subject == "lsun":
        folder = Path(os.path.relpath(stage.data_folder, stage.root))
        uncapped = not stage.settings("prepare", LsunPrepareSettings).images_per_category
        manifest = get_lsun(
            folder, stage.settings("download", LsunDownloadSettings), stage.root, uncapped
        )
    else:
        settings = stage.settings("download", MnistDownloadSettings)
        download_mnist(stage.data_folder, settings, stage.root)
        manifest = {"md5": settings.md5.model_dump()}
    write_json(stage.downloaded, manifest)
