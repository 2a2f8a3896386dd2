"""Train the referee or the auditor."""

from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import save_network
from fuzzgan.oracle.training import JudgeSettings, build_judge, train_judge
from fuzzgan.steps.inputs import Data, Inspected, supplied
from fuzzgan.steps.job import Out, Result, Root, Setting, Variant
from fuzzgan.steps.machine import Training


def train_a_judge(
    name: Variant,
    settings: Annotated[JudgeSettings, Setting("{variant}", JudgeSettings)],
    inspected: Inspected,
    data: Data,
    root: Root,
    compute: Training,
    weights: Annotated[Path, Out("weights/{variant}.safetensors")],
    out: Result,
) -> None:
    if supplied(inspected, name):
        write_bytes(weights, b"")  # DVC wants the file. `inspect` has kept the weights.
        write_json(out, {"supplied": True})
        return
    network = build_judge(name, data, settings, root, compute)
    curves = train_judge(name, network, data, settings, compute)
    save_network(network, weights)
    write_json(out, {"networks": {name.title(): describe(network)}, "curves": curves})
