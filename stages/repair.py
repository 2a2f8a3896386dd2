"""Score the target and each retrained copy on clean data and on every source's other tests."""

from pathlib import Path
from typing import Any

from fuzzgan.evaluation.retraining import held_out_real, score_repair
from fuzzgan.evaluation.settings import RepairSettings
from fuzzgan.files import read_json, write_json
from fuzzgan.fuzzing.samples import load_sources
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.workflow.inputs import compute_for, load_data
from fuzzgan.workflow.stage import Stage
from stages.runner import GROUPS, run


def main(stage: Stage) -> None:
    data, compute = load_data(stage), compute_for(stage)
    with compute.seeded():
        real = held_out_real(data, stage.settings("repair", RepairSettings).real_images)
    sources = load_sources(stage.samples_folder, *GROUPS)
    tests = {name: samples.for_scoring for name, samples in sources.items()}
    models: dict[str, tuple[Path, dict[str, Any]]] = {"before": (stage.weights("target"), {})}
    for group in GROUPS:
        for name, training in read_json(stage.result(f"retrain-{group}")).items():
            models[name] = stage.retrained(group, name), {"training": training}
    result = {
        "real_images": len(real),
        "scoring_tests": {name: len(images) for name, images in tests.items()},
        "models": {
            name: about
            | score_repair(load_network(TARGET_KINDS, path, compute), data.test, real, tests)
            for name, (path, about) in models.items()
        },
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
