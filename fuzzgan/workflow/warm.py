"""Loading the warm start."""

from fuzzgan.compute import Compute
from fuzzgan.networks.discriminator import Discriminator
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.weights import load_network
from fuzzgan.workflow.stage import Stage

WARM_START = ("clean_generator", "clean_discriminator")


def load_warm_start(stage: Stage, compute: Compute) -> tuple[Generator, Discriminator]:
    clean, critic = map(stage.weights, WARM_START)
    return load_network(Generator, clean, compute), load_network(Discriminator, critic, compute)
