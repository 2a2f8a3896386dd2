"""Loading the judges and the distances that decide whether a test is real."""

from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.files import read_json
from fuzzgan.networks.judges import JUDGE_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.validity.distances import Radii
from fuzzgan.validity.judge import Judge
from fuzzgan.validity.settings import ValiditySettings
from fuzzgan.workflow.inputs import load_data
from fuzzgan.workflow.own_models import load_own_referee
from fuzzgan.workflow.stage import Stage


def is_supplied(stage: Stage, name: str) -> bool:
    return stage.is_own and name in stage.about_target()["models"]


def load_judge_network(stage: Stage, name: str, compute: Compute) -> nn.Module:
    if is_supplied(stage, name):
        return load_own_referee(stage, load_data(stage), compute)
    return load_network(JUDGE_KINDS, stage.weights(name), compute)


def load_judge(stage: Stage, name: str, compute: Compute) -> Judge:
    confidence = stage.settings("validity", ValiditySettings).confidence
    return Judge(load_judge_network(stage, name, compute), confidence)


def reference_points(stage: Stage, referee: Judge, data: Dataset) -> Tensor:
    """The training images among which the nearest is sought."""
    count = stage.settings("validity", ValiditySettings).references
    return referee.points(data.train.pixels[:count])


def load_radii(stage: Stage) -> Radii:
    return Radii(**read_json(stage.result("calibrate"))["radii"])
