"""Train a clean generator and its discriminator. Neither the target nor a lambda plays a part."""

from fuzzgan.files import write_bytes, write_json
from fuzzgan.networks.pretrained import BACKBONE_REMEDY, pretrained_file
from fuzzgan.networks.weights import save_network
from fuzzgan.training.settings import GanSettings, WarmStartSettings
from fuzzgan.training.warm_start import warm_start
from fuzzgan.workflow.inputs import load_data
from fuzzgan.workflow.resuming import resumable
from fuzzgan.workflow.stage import Stage
from fuzzgan.workflow.warm import WARM_START


def warm_start_step(stage: Stage) -> None:
    if stage.starts_from_real():
        for name in WARM_START:
            write_bytes(stage.weights(name), b"")  # DVC wants the files.
        write_json(stage.result(stage.name), {"curves": []})
        return
    gan = stage.settings("gan", GanSettings)
    settings = stage.settings("warm_start", WarmStartSettings)
    weights = settings.photos.backbone.weights if settings.photos else None
    pretrained = pretrained_file(weights, stage.root, BACKBONE_REMEDY) if weights else None
    data, compute = load_data(stage), resumable(stage, gan, settings, pretrained)
    generator, discriminator, curves = warm_start(data, gan, settings, compute, pretrained)
    if not compute.writes:
        return
    save_network(generator, stage.weights("clean_generator"))
    save_network(discriminator, stage.weights("clean_discriminator"))
    write_json(stage.result(stage.name), {"curves": curves})
