"""Loading what earlier stages wrote, and setting a stage up to compute."""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import torch

from fuzzgan.compute import Compute, choose_device, has_native_bfloat16
from fuzzgan.data.images import Dataset
from fuzzgan.data.mnist import load_mnist
from fuzzgan.data.settings import SplitSettings
from fuzzgan.files import read_json
from fuzzgan.networks.lenet import LeNet1
from fuzzgan.networks.weights import load_network
from fuzzgan.target.model import Target
from stages.runner import Stage


def compute_for(stage: Stage) -> Compute:
    """Each stage draws from a random stream of its own."""
    device = choose_device(stage.general.device)
    # Left on, convolutions on a GPU would round verdicts to 10 bits.
    torch.backends.cudnn.allow_tf32 = False
    bfloat16 = stage.general.cpu_bfloat16 and has_native_bfloat16(device)
    return Compute(device, stage.general.seed, bfloat16).stream(stage.name)


def resumable(stage: Stage, *inputs: object) -> Compute:
    """The checkpoint is named by all that decides the result, so it serves no other run.

    `inputs` are the stage's settings and the paths of its input files.
    """
    compute = compute_for(stage)
    ours = (m for name, m in sys.modules.items() if name.split(".")[0] in ("fuzzgan", "stages"))
    code = sorted(Path(str(module.__file__)) for module in ours)
    data = (stage.manifest, stage.settings("split", SplitSettings))
    machine = (compute, torch.__version__, torch.get_num_threads())
    key = hashlib.sha256()
    for part in (*inputs, *data, *machine, *code, Path(sys.argv[0])):
        content = part.read_bytes() if isinstance(part, Path) else repr(part).encode()
        key.update(hashlib.sha256(content).digest())
    stage.checkpoint = stage.root / ".resume" / f"{stage.name}-{key.hexdigest()[:20]}.pt"
    return replace(compute, checkpoint=stage.checkpoint)


def load_data(stage: Stage) -> Dataset:
    checksums = read_json(stage.manifest)["md5"]
    return load_mnist(stage.data_folder, checksums, stage.settings("split", SplitSettings))


def load_target(stage: Stage, compute: Compute) -> Target:
    network = load_network(LeNet1, stage.weights("target"), compute)
    return Target(network, network.hidden_layers, network.shape)
