"""Loading what earlier stages wrote, and setting a stage up to compute."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import torch

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.data.lsun import load_lsun
from fuzzgan.data.mnist import load_mnist
from fuzzgan.data.own_store import load_images
from fuzzgan.data.settings import SplitSettings
from fuzzgan.devices import join_torchrun, set_up
from fuzzgan.errors import FuzzGANError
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


def code_digest() -> str:
    """Of all the package's code that computes."""
    package = Path(__file__).parent.parent
    files = sorted(p for p in package.rglob("*.py") if p.parent.name not in ("report", "web"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _split(stage: Stage) -> SplitSettings:
    return stage.settings("split", SplitSettings)


def resumable(stage: Stage, *inputs: object) -> Compute:
    """The checkpoint is named by all that decides the result, so it serves no other run.

    `inputs` are the stage's settings and the paths of its input files.
    """
    compute = compute_for(stage)
    data = (stage.manifest, stage.result("inspect") if stage.is_own else _split(stage))
    # A job that is queued again may get another GPU and other cores, and must still resume.
    threads = torch.get_num_threads() if compute.device.type == "cpu" else None
    machine = (
        compute.seed,
        compute.bfloat16,
        compute.graphs,
        compute.ranks,
        threads,
        torch.__version__,
    )
    key = hashlib.sha256()
    for part in (*inputs, *data, *machine, code_digest()):
        content = part.read_bytes() if isinstance(part, Path) else repr(part).encode()
        key.update(hashlib.sha256(content).digest())
    stage.checkpoint = stage.shared / ".resume" / f"{stage.name}-{key.hexdigest()[:20]}.pt"
    return replace(compute, checkpoint=stage.checkpoint)


def load_data(stage: Stage) -> Dataset:
    manifest = read_json(stage.manifest)
    if stage.is_own:
        return load_images(stage.data_folder, manifest)
    if stage.subject == "lsun":
        return load_lsun(stage.data_folder, manifest, _split(stage))
    return load_mnist(stage.data_folder, manifest["md5"], _split(stage))


def load_target(stage: Stage, compute: Compute, for_training: bool = False) -> Target:
    """Only a target that is `for_training` may run in bfloat16."""
    if stage.is_own:
        data = load_data(stage)
        (network, layers), shape = load_own_target(stage, data, compute), data.shape
    else:
        ours = load_network(TARGET_KINDS, stage.weights("target"), compute)
        network, layers, shape = ours, list(ours.layers), ours.shape
    if for_training and compute.suited_to(network).bfloat16:
        with suppress(FuzzGANError):  # A user's model may hold an operation that lacks bfloat16.
            return Target(network, layers, shape, bfloat16=True)
    return Target(network, layers, shape)
