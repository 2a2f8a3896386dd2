"""Retrain the target once on each source's tests, and once on none as the control."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_json
from fuzzgan.networks.weights import save_network
from fuzzgan.paper.inputs import GroupsSources
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Out, Result, Seed, Variant
from fuzzgan.steps.machine import Training
from fuzzgan.steps.models import Target
from fuzzgan.training.classifier import RetrainSettings, retrained
from stages.runner import run


def main(
    group: Variant,
    retrain: RetrainSettings,
    seed: Seed,
    data: Data,
    target: Target,
    sources: GroupsSources,
    compute: Training,
    folder: Annotated[Path, Out("retrained/{variant}")],
    out: Result,
) -> None:
    # One random stream for both groups, so that runs differ only by their tests.
    compute, result = replace(compute, seed=seed), {}
    tests = {name: samples.for_retraining for name, samples in sources.items()}
    for name, added in (
        tests | ({"control": data.train[:0]} if group == "baselines" else {})
    ).items():
        network, curve = retrained(name, target, data, added, retrain, compute.part(name))
        save_network(network, folder / f"{name}.safetensors")
        result[name] = {"tests": len(added), "clean_by_epoch": curve}
    write_json(out, result)


if __name__ == "__main__":
    run(main)
