"""Loading the judges and the distances that decide whether a test is real."""

from torch import Tensor

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.files import read_json
from fuzzgan.networks.judges import JUDGE_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.validity.distances import Radii
from fuzzgan.validity.judge import Judge
from fuzzgan.validity.settings import ValiditySettings
from stages.runner import Stage


def load_judge(stage: Stage, name: str, compute: Compute) -> Judge:
    network = load_network(JUDGE_KINDS, stage.weights(name), compute)
    return Judge(network, stage.settings("validity", ValiditySettings).confidence)


def reference_points(stage: Stage, referee: Judge, data: Dataset) -> Tensor:
    """The training images among which the nearest is sought."""
    count = stage.settings("validity", ValiditySettings).references
    return referee.points(data.train.pixels[:count])


def load_radii(stage: Stage) -> Radii:
    return Radii(**read_json(stage.result("calibrate"))["radii"])
