"""Decode the data set once, where it needs that. The stores stay in data/, as downloads do."""

from fuzzgan.data.lsun_prepare import prepare_lsun
from fuzzgan.data.settings import LsunPrepareSettings
from fuzzgan.errors import warn
from fuzzgan.files import read_json, write_json
from fuzzgan.workflow.stage import Stage


def prepare_step(stage: Stage) -> None:
    manifest = read_json(stage.downloaded)
    if stage.subject == "lsun":
        settings = stage.settings("prepare", LsunPrepareSettings)
        manifest = prepare_lsun(stage.data_folder, manifest, settings, stage.root)
        warn(
            [
                f"{name}: skipped {len(keys):,} undecodable records, named in {stage.manifest}"
                for name, keys in manifest["skipped"].items()
            ]
        )
    write_json(stage.manifest, manifest)
