"""What most stages start from: a device, the data and the target."""

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.data.lsun import load_lsun
from fuzzgan.data.mnist import load_mnist
from fuzzgan.data.own_store import load_images
from fuzzgan.data.settings import SplitSettings
from fuzzgan.devices import join_torchrun, set_up
from fuzzgan.files import read_json
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.settings import under_torchrun
from fuzzgan.target.model import Target
from fuzzgan.workflow.own_models import load_own_target
from fuzzgan.workflow.stage import Stage


def compute_for(stage: Stage) -> Compute:
    """Each stage draws from a random stream of its own."""
    compute = (join_torchrun if under_torchrun() else set_up)(stage.general)
    return compute.stream(stage.name)


def _split(stage: Stage) -> SplitSettings:
    return stage.settings("split", SplitSettings)


def load_data(stage: Stage) -> Dataset:
    manifest = read_json(stage.manifest)
    if stage.is_own:
        return load_images(stage.data_folder, manifest)
    if stage.subject == "lsun":
        return load_lsun(stage.data_folder, manifest, _split(stage))
    return load_mnist(stage.data_folder, manifest["md5"], _split(stage))


def load_target(stage: Stage, compute: Compute) -> Target:
    if stage.is_own:
        data = load_data(stage)
        (network, layers), shape = load_own_target(stage, data, compute), data.shape
    else:
        ours = load_network(TARGET_KINDS, stage.weights("target"), compute)
        network, layers, shape = ours, list(ours.layers), ours.shape
    return Target(network, layers, shape)
