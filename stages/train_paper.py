"""Train the GAN of the `paper` method."""

from fuzzgan.files import write_json
from fuzzgan.networks.discriminator import Discriminator
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import load_network, save_network
from fuzzgan.training.paper import train_paper
from fuzzgan.training.settings import GanSettings, PaperSettings
from stages.inputs import load_data, load_target, resumable
from stages.runner import Stage, run


def main(stage: Stage) -> None:
    gan, general = stage.settings("gan", GanSettings), stage.general
    settings = stage.settings("paper", PaperSettings).overridden(general.lambda1, general.lambda2)
    clean, critic = stage.weights("clean_generator"), stage.weights("clean_discriminator")
    compute = resumable(stage, gan, settings, clean, critic, stage.weights("target"))
    warm = load_network(Generator, clean, compute), load_network(Discriminator, critic, compute)
    generator, discriminator, curves = train_paper(
        load_data(stage), load_target(stage, compute), warm, gan, settings, compute
    )
    save_network(generator, stage.weights("paper"))
    networks = {
        "Encoder": describe(generator.encoder),
        "Transformers": describe(generator.transformers),
        "Reconstructor": describe(generator.reconstructor, generator.tanh),
        "Discriminator": describe(
            discriminator.trunk, discriminator.real_head, discriminator.class_head
        ),
    }
    result = {"settings": settings.model_dump(), "networks": networks, "curves": curves}
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
