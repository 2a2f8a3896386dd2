"""Train the GAN of the `paper` method."""

from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_json
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import save_network
from fuzzgan.paper.method import PaperGenerator, PaperSettings, train_paper
from fuzzgan.paper.snapshots import Snapshots, spaced_epochs
from fuzzgan.scoring.samples import save_sets
from fuzzgan.searches.gan.settings import GanSettings
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Lambda1, Lambda2, Out, Result
from fuzzgan.steps.machine import Training
from fuzzgan.steps.models import Target
from fuzzgan.steps.warm_start import CleanGan
from stages.runner import run


def main(
    gan: GanSettings,
    paper: PaperSettings,
    lambda1: Lambda1,
    lambda2: Lambda2,
    data: Data,
    target: Target,
    warm: CleanGan,
    compute: Training,
    weights: Annotated[Path, Out("weights/paper.safetensors")],
    snapshots_out: Annotated[Path, Out("snapshots.safetensors")],
    out: Result,
) -> None:
    assert warm is not None
    settings, wanted = paper.overridden(lambda1, lambda2), paper.snapshots
    snapshots = Snapshots(
        spaced_epochs(settings.epochs, wanted.count),
        lambda generator: PaperGenerator(target, generator).candidates(wanted.candidates),
    )
    generator, discriminator, curves = train_paper(
        data, target.for_training(compute), warm, gan, settings, compute, snapshots
    )
    save_network(generator, weights)
    save_sets({str(epoch): drawn for epoch, drawn in snapshots.taken.items()}, snapshots_out)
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
        "target_fingerprint": target.fingerprint(),
        "networks": networks,
        "curves": curves,
    }
    write_json(out, result)


if __name__ == "__main__":
    run(main)
