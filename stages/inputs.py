"""Loading what earlier stages wrote, and setting a stage up to compute."""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import torch

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.data.lsun import load_lsun
from fuzzgan.data.mnist import load_mnist
from fuzzgan.data.settings import SplitSettings
from fuzzgan.devices import join_torchrun, set_up
from fuzzgan.files import read_json
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.target.model import Target
from stages.launch import under_torchrun
from stages.runner import Stage


def compute_for(stage: Stage) -> Compute:
    """Each stage draws from a random stream of its own."""
    compute = (join_torchrun if under_torchrun() else set_up)(stage.general)
    return compute.stream(stage.name)


def resumable(stage: Stage, *inputs: object) -> Compute:
    """The checkpoint is named by all that decides the result, so it serves no other run.

    `inputs` are the stage's settings and the paths of its input files.
    """
    compute = compute_for(stage)
    ours = (
        m for name, m in list(sys.modules.items()) if name.split(".")[0] in ("fuzzgan", "stages")
    )
    code = sorted(Path(str(module.__file__)) for module in ours)
    data = (stage.manifest, stage.settings("split", SplitSettings))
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
    for part in (*inputs, *data, *machine, *code, Path(sys.argv[0])):
        content = part.read_bytes() if isinstance(part, Path) else repr(part).encode()
        key.update(hashlib.sha256(content).digest())
    stage.checkpoint = stage.root / ".resume" / f"{stage.name}-{key.hexdigest()[:20]}.pt"
    return replace(compute, checkpoint=stage.checkpoint)


def load_data(stage: Stage) -> Dataset:
    manifest, split = read_json(stage.manifest), stage.settings("split", SplitSettings)
    if stage.subject == "lsun":
        return load_lsun(stage.data_folder, manifest, split)
    return load_mnist(stage.data_folder, manifest["md5"], split)


def load_target(stage: Stage, compute: Compute, for_training: bool = False) -> Target:
    """Only a target that is `for_training` may run in bfloat16."""
    network = load_network(TARGET_KINDS, stage.weights("target"), compute)
    bfloat16 = for_training and compute.suited_to(network).bfloat16
    return Target(network, network.layers, network.shape, bfloat16)
