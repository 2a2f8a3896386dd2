"""Loading a trained method."""

from fuzzgan.compute import Compute
from fuzzgan.files import read_json
from fuzzgan.fuzzing.methods import Method, paper_method, refereed_method
from fuzzgan.networks.editor import Editor
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.weights import load_network
from fuzzgan.target.model import Target
from fuzzgan.training.aim import Aim
from fuzzgan.training.settings import RefereedSettings
from stages.runner import Stage


def load_edit(stage: Stage, target: Target, compute: Compute) -> tuple[Editor, Aim]:
    """The edit steers by the weights that it was trained with."""
    trained = read_json(stage.result("train_refereed"))
    aim = Aim(target, RefereedSettings(**trained["settings"]), trained["rare_neurons"])
    return load_network(Editor, stage.weights("refereed"), compute), aim


def load_method(stage: Stage, name: str, target: Target, compute: Compute) -> Method:
    if name == "paper":
        return paper_method(target, load_network(Generator, stage.weights("paper"), compute))
    generator = load_network(Generator, stage.weights("clean_generator"), compute)
    return refereed_method(generator, *load_edit(stage, target, compute))
