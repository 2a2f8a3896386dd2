"""Train the edit of the `refereed` method against the discriminator."""

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.files import write_json
from fuzzgan.networks.judges import JUDGE_KINDS
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import load_network, save_network
from fuzzgan.training.aim import Aim, rare_neurons
from fuzzgan.training.refereed import train_refereed
from fuzzgan.training.settings import RefereedSettings
from stages.inputs import load_data, load_target, resumable
from stages.judges import load_radii
from stages.runner import Stage, run
from stages.warm import WARM_START, load_warm_start


def main(stage: Stage) -> None:
    general, radius = stage.general, load_radii(stage).distinct
    settings = stage.settings("refereed", RefereedSettings).overridden(
        general.lambda1, general.lambda2
    )
    threshold = stage.settings("coverage", CoverageSettings).threshold
    weights = map(stage.weights, (*WARM_START, "referee", "target"))
    data, compute = load_data(stage), resumable(stage, settings, radius, threshold, *weights)
    rare = rare_neurons(load_target(stage, compute), data.train.pixels, threshold, settings.rare)
    editor, curves = train_refereed(
        data,
        Aim(load_target(stage, compute, for_training=True), settings, rare),
        load_network(JUDGE_KINDS, stage.weights("referee"), compute),
        load_warm_start(stage, compute),
        radius,
        compute,
    )
    if not compute.writes:
        return
    save_network(editor, stage.weights("refereed"))
    result = {
        "settings": settings.model_dump(),
        "rare_neurons": rare,
        "networks": {"Editor": describe(editor)},
        "curves": curves,
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main, trains=True)
