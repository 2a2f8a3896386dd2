"""Retrain the target once on each source's tests, and once on none as the control."""

from dataclasses import replace

from fuzzgan.evaluation.retraining import retrain
from fuzzgan.files import write_json
from fuzzgan.fuzzing.samples import load_sources
from fuzzgan.networks.weights import save_network
from fuzzgan.training.settings import RetrainSettings
from fuzzgan.workflow.inputs import load_data, load_target
from fuzzgan.workflow.resuming import resumable
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    group, settings = stage.variant, stage.settings("retrain", RetrainSettings)
    inputs = sorted((stage.samples_folder / group).iterdir())
    data, compute = load_data(stage), resumable(stage, settings, stage.weights("target"), *inputs)
    # One random stream for both groups, so that runs differ only by their tests.
    compute = replace(compute, seed=stage.general.seed)
    target = load_target(stage, compute)
    sources = load_sources(stage.samples_folder, group)
    tests = {name: samples.for_retraining for name, samples in sources.items()}
    if group == "baselines":
        tests["control"] = data.train[:0]
    result = {}
    for name, added in tests.items():
        network, curve = retrain(name, target.network, data, added, settings, compute.part(name))
        if compute.writes:
            save_network(network, stage.retrained(group, name))
        result[name] = {"tests": len(added), "clean_by_epoch": curve}
    if compute.writes:
        write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main, trains=True)
