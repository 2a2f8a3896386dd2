"""The trained judges, and the distances that decide whether a test is real."""

from pathlib import Path
from typing import Annotated, Any

from torch import Tensor, nn

from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.stored import few_of, load_again
from fuzzgan.networks.blocks import folded
from fuzzgan.networks.weights import load_network
from fuzzgan.oracle.distances import Radii, ValiditySettings
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.networks import JUDGE_KINDS
from fuzzgan.oracle.supplied import SuppliedJudge, SuppliedPhotoJudge
from fuzzgan.steps.inputs import Data, Inspected, supplied
from fuzzgan.steps.job import File, Json, Load
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.models import UsersCode, UsersWeights


def _users_referee(
    inspected: Inspected, folder: UsersWeights, code: UsersCode, data: Data, machine: Machine
) -> Adapter | None:
    if folder and (about := supplied(inspected, "referee")):
        return load_again("referee", about, folder, code, data, machine.device)
    return None


UsersReferee = Annotated[Adapter | None, Load(_users_referee)]


def _referee_network(
    ours: Annotated[Path, File("weights/referee.safetensors")],
    theirs: UsersReferee,
    inspected: Inspected,
    data: Data,
    machine: Machine,
) -> nn.Module:
    if theirs is None:
        return folded(load_network(JUDGE_KINDS, ours, machine))
    judge, probe = SuppliedJudge(theirs, len(data.classes)), few_of(data).on(machine.device)[0]
    return SuppliedPhotoJudge(judge, probe) if inspected["recipe"] == "photos" else judge


RefereeNetwork = Annotated[nn.Module, Load(_referee_network)]


def _referee(network: RefereeNetwork, validity: ValiditySettings) -> Judge:
    return Judge(network, validity.confidence)


def _auditor(
    weights: Annotated[Path, File("weights/auditor.safetensors")],
    validity: ValiditySettings,
    machine: Machine,
) -> Judge:
    return Judge(folded(load_network(JUDGE_KINDS, weights, machine)), validity.confidence)


TheReferee = Annotated[Judge, Load(_referee)]
TheAuditor = Annotated[Judge, Load(_auditor)]
Calibration = Annotated[dict[str, Any], Json("results/calibrate.json")]


def _references(referee: TheReferee, data: Data, validity: ValiditySettings) -> Tensor:
    return referee.points(data.train.pixels[: validity.references])


def _radii(calibration: Calibration) -> Radii:
    return Radii(**calibration["radii"])


# The training images among which the nearest is sought.
References = Annotated[Tensor, Load(_references)]
TheRadii = Annotated[Radii, Load(_radii)]
