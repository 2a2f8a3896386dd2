"""Train a clean generator and its discriminator. Neither the target nor a lambda plays a part."""

from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.networks.weights import load_network, save_network
from fuzzgan.searches.gan.discriminator import Discriminator
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.gan.settings import GanSettings, WarmStartSettings
from fuzzgan.searches.gan.warm_start import warm_start
from fuzzgan.steps.inputs import Data, Inspected, starts_from_real
from fuzzgan.steps.job import File, Load, Out, Result, Root, Setting
from fuzzgan.steps.machine import Machine, Training
from fuzzgan.training.checkpoint import Curves

GENERATOR = "weights/clean_generator.safetensors"
DISCRIMINATOR = "weights/clean_discriminator.safetensors"


def train_clean_gan(
    gan: GanSettings,
    settings: Annotated[WarmStartSettings, Setting("warm_start", WarmStartSettings)],
    inspected: Inspected,
    data: Data,
    root: Root,
    compute: Training,
    generator_out: Annotated[Path, Out(GENERATOR)],
    discriminator_out: Annotated[Path, Out(DISCRIMINATOR)],
    out: Result,
) -> None:
    curves: Curves = []
    if starts_from_real(inspected):
        for path in (generator_out, discriminator_out):
            write_bytes(path, b"")  # DVC wants the files.
    else:
        generator, discriminator, curves = warm_start(data, gan, settings, compute, root)
        save_network(generator, generator_out)
        save_network(discriminator, discriminator_out)
    write_json(out, {"curves": curves})


def _generator(
    weights: Annotated[Path, File(GENERATOR)], inspected: Inspected, machine: Machine
) -> Generator | None:
    return None if starts_from_real(inspected) else load_network(Generator, weights, machine)


CleanGenerator = Annotated[Generator | None, Load(_generator)]


def _gan(
    generator: CleanGenerator, weights: Annotated[Path, File(DISCRIMINATOR)], machine: Machine
) -> tuple[Generator, Discriminator] | None:
    return (generator, load_network(Discriminator, weights, machine)) if generator else None


# Fresh, because its discriminator is trained further.
CleanGan = Annotated[tuple[Generator, Discriminator] | None, Load(_gan, fresh=True)]
