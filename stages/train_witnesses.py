"""Train the classifiers on which carry-over is scored. No training or filter ever sees them."""

from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_json
from fuzzgan.networks.weights import save_network
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Out, Result
from fuzzgan.steps.machine import Training
from fuzzgan.training.classifier import accuracy
from fuzzgan.training.peers import PeerSettings, train_peers
from stages.runner import run


def main(
    witnesses: PeerSettings,
    data: Data,
    compute: Training,
    folder: Annotated[Path, Out("weights/witnesses")],
    out: Result,
) -> None:
    peers = dict(
        zip(witnesses.networks, train_peers("witness", data, witnesses, compute), strict=True)
    )
    for name, peer in peers.items():
        save_network(peer, folder / f"{name}.safetensors")
    write_json(out, {name: accuracy(peer, data.test).item() for name, peer in peers.items()})


if __name__ == "__main__":
    run(main)
