"""Train the GAN of the `paper` method."""

from fuzzgan.data.images import Images
from fuzzgan.files import write_json
from fuzzgan.fuzzing.methods import paper_method
from fuzzgan.fuzzing.samples import save_sets
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import save_network
from fuzzgan.target.adapter import fingerprint_of
from fuzzgan.training.paper import train_paper
from fuzzgan.training.settings import GanSettings, PaperSettings
from fuzzgan.training.snapshots import Snapshots, spaced_epochs
from fuzzgan.workflow.inputs import load_data, load_target
from fuzzgan.workflow.resuming import resumable
from fuzzgan.workflow.stage import Stage
from fuzzgan.workflow.warm import WARM_START, load_warm_start
from stages.runner import run


def main(stage: Stage) -> None:
    gan, general = stage.settings("gan", GanSettings), stage.general
    settings = stage.settings("paper", PaperSettings).overridden(general.lambda1, general.lambda2)
    compute = resumable(stage, gan, settings, *map(stage.weights, (*WARM_START, "target")))
    target, warm = (
        load_target(stage, compute).for_training(compute),
        load_warm_start(stage, compute),
    )

    def draw(generator: Generator) -> Images:
        method = paper_method(target, generator)
        return method.candidates(method.random_neurons(settings.snapshots.candidates))

    snapshots = Snapshots(spaced_epochs(settings.epochs, settings.snapshots.count), draw)
    generator, discriminator, curves = train_paper(
        load_data(stage), target, warm, gan, settings, compute, snapshots
    )
    if not compute.writes:
        return
    save_network(generator, stage.weights("paper"))
    save_sets({str(epoch): drawn for epoch, drawn in snapshots.taken.items()}, stage.snapshots)
    networks = {
        "Encoder": describe(generator.encoder),
        "Transformers": describe(generator.transformers),
        "Reconstructor": describe(generator.reconstructor, generator.squash),
        "Discriminator": describe(
            discriminator.trunk, discriminator.real_head, discriminator.class_head
        ),
    }
    result = {
        "settings": settings.model_dump(),
        "target_fingerprint": fingerprint_of(target),
        "networks": networks,
        "curves": curves,
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main, trains=True)
