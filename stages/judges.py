"""Loading the judges and the distances that decide whether a test is real."""

from fuzzgan.compute import Compute
from fuzzgan.files import read_json
from fuzzgan.networks.judges import JUDGES
from fuzzgan.networks.weights import load_network
from fuzzgan.validity.distances import Radii
from fuzzgan.validity.judge import Judge
from fuzzgan.validity.settings import ValiditySettings
from stages.runner import Stage


def load_judge(stage: Stage, name: str, compute: Compute) -> Judge:
    network = load_network(JUDGES[name], stage.weights(name), compute)
    return Judge(network, stage.settings("validity", ValiditySettings).confidence)


def load_radii(stage: Stage) -> Radii:
    return Radii(**read_json(stage.result("calibrate"))["radii"])
