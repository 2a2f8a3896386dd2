"""Score the target and each retrained copy on clean data and on every source's other tests."""

from pathlib import Path
from typing import Annotated, Any

from fuzzgan.core.files import write_json
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.paper.inputs import GROUPS, AllSources
from fuzzgan.paper.retraining import RepairSettings, held_out_real, score_repair
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import File, Json, Result
from fuzzgan.steps.machine import Computing
from stages.runner import run


def main(
    repair: RepairSettings,
    data: Data,
    sources: AllSources,
    original: Annotated[Path, File("weights/target.safetensors")],
    folder: Annotated[Path, File("retrained")],
    ours: Annotated[dict[str, Any], Json("results/retrain-ours.json")],
    baselines: Annotated[dict[str, Any], Json("results/retrain-baselines.json")],
    compute: Computing,
    out: Result,
) -> None:
    with compute.seeded():
        real = held_out_real(data, repair.real_images)
    tests = {name: samples.for_scoring for name, samples in sources.items()}

    def score(weights: Path) -> dict[str, Any]:
        return score_repair(load_network(TARGET_KINDS, weights, compute), data.test, real, tests)

    models = {"before": score(original)}
    for group, trainings in zip(GROUPS, (ours, baselines), strict=True):
        for name, training in trainings.items():
            models[name] = {"training": training} | score(folder / group / f"{name}.safetensors")
    counts = {name: len(images) for name, images in tests.items()}
    write_json(out, {"real_images": len(real), "scoring_tests": counts, "models": models})


if __name__ == "__main__":
    run(main)
