"""Train a clean generator and its discriminator. Neither the target nor a lambda plays a part."""

from fuzzgan.files import write_json
from fuzzgan.networks.weights import save_network
from fuzzgan.training.settings import GanSettings, WarmStartSettings
from fuzzgan.training.warm_start import warm_start
from stages.inputs import load_data, resumable
from stages.runner import Stage, run


def main(stage: Stage) -> None:
    gan = stage.settings("gan", GanSettings)
    settings = stage.settings("warm_start", WarmStartSettings)
    generator, discriminator, curves = warm_start(
        load_data(stage), gan, settings, resumable(stage, gan, settings)
    )
    save_network(generator, stage.weights("clean_generator"))
    save_network(discriminator, stage.weights("clean_discriminator"))
    write_json(stage.result(stage.name), {"curves": curves})


if __name__ == "__main__":
    run(main)
