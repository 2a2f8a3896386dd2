"""The target, from whichever step stored it."""

from pathlib import Path
from typing import Annotated

from fuzzgan.classifiers.adapter import UsersModel
from fuzzgan.classifiers.layers import stored_layers
from fuzzgan.classifiers.stored import Code, few_of, load_again
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.steps.inputs import Data, Inspected, supplied
from fuzzgan.steps.job import File, Load, Root
from fuzzgan.steps.machine import Machine


def _code(root: Root) -> Code:
    return Code(root, [root])


UsersCode = Annotated[Code, Load(_code)]
UsersWeights = Annotated[Path | None, File("models", "own")]


def _target(
    ours: Annotated[Path | None, File("weights/target.safetensors", "built-in")],
    theirs: UsersWeights,
    inspected: Inspected,
    code: UsersCode,
    data: Data,
    machine: Machine,
) -> WhiteBox:
    if ours:
        trained = load_network(TARGET_KINDS, ours, machine)
        return WhiteBox(trained, trained.layers, data.shape)
    assert theirs is not None
    about, probe = supplied(inspected, "target"), few_of(data).on(machine.device)[0]
    network = load_again("target", about, theirs, code, data, machine.device)
    layers = stored_layers(network, probe, list(inspected["layers"]), about.get("channel_axes"))
    if not layers:
        raise FuzzGANError("The model no longer has this run's layers. Start a new run.")
    return UsersModel(network, layers, data.shape)


Target = Annotated[WhiteBox, Load(_target)]
