"""Train the edit of the `refereed` method against the discriminator."""

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.files import write_json
from fuzzgan.networks.discriminator import Discriminator
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.judges import Referee
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import load_network, save_network
from fuzzgan.training.aim import Aim, rare_neurons
from fuzzgan.training.refereed import train_refereed
from fuzzgan.training.settings import RefereedSettings
from stages.inputs import load_data, load_target, resumable
from stages.judges import load_radii
from stages.runner import Stage, run


def main(stage: Stage) -> None:
    general, radius = stage.general, load_radii(stage).distinct
    settings = stage.settings("refereed", RefereedSettings).overridden(
        general.lambda1, general.lambda2
    )
    clean, critic, referee = map(
        stage.weights, ("clean_generator", "clean_discriminator", "referee")
    )
    threshold = stage.settings("coverage", CoverageSettings).threshold
    compute = resumable(
        stage, settings, radius, threshold, clean, critic, referee, stage.weights("target")
    )
    data, target = load_data(stage), load_target(stage, compute)
    rare = rare_neurons(target, data.train.pixels, threshold, settings.rare)
    editor, curves = train_refereed(
        data,
        Aim(target, settings, rare),
        load_network(Referee, referee, compute),
        (load_network(Generator, clean, compute), load_network(Discriminator, critic, compute)),
        radius,
        compute,
    )
    save_network(editor, stage.weights("refereed"))
    result = {
        "settings": settings.model_dump(),
        "rare_neurons": rare,
        "networks": {"Editor": describe(editor)},
        "curves": curves,
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
