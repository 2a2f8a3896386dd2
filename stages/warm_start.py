"""Train a clean generator and its discriminator. Neither the target nor a lambda plays a part."""

from fuzzgan.files import write_json
from fuzzgan.networks.pretrained import BACKBONE_REMEDY, pretrained_file
from fuzzgan.networks.weights import save_network
from fuzzgan.training.settings import GanSettings, WarmStartSettings
from fuzzgan.training.warm_start import warm_start
from stages.inputs import load_data, resumable
from stages.runner import Stage, run


def main(stage: Stage) -> None:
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


if __name__ == "__main__":
    run(main, trains=True)
