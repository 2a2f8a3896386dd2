"""Fetch the data set. The data is never a DVC output, since DVC deletes those; a manifest is."""

from fuzzgan.data.download import download_mnist
from fuzzgan.data.settings import DownloadSettings
from fuzzgan.files import write_json
from stages.runner import Stage, run


def main(stage: Stage) -> None:
    settings = stage.settings("download", DownloadSettings)
    download_mnist(stage.data_folder, settings, stage.root)
    write_json(stage.manifest, {"md5": settings.md5.model_dump()})


if __name__ == "__main__":
    run(main)
