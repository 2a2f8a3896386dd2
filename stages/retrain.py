"""Retrain the target once on each source's tests, and once on none as the control."""

from fuzzgan.evaluation.retraining import retrain
from fuzzgan.evaluation.settings import RetrainSettings
from fuzzgan.files import write_json
from fuzzgan.fuzzing.samples import load_sources
from fuzzgan.networks.weights import save_network
from stages.inputs import compute_for, load_data, load_target
from stages.runner import Stage, run


def main(stage: Stage) -> None:
    group, settings = stage.variant, stage.settings("retrain", RetrainSettings)
    data, compute = load_data(stage), compute_for(stage)
    target = load_target(stage, compute)
    sources = load_sources(stage.samples_folder, group)
    tests = {name: samples.for_retraining for name, samples in sources.items()}
    if group == "baselines":
        tests["control"] = data.train[:0]
    result = {}
    for name, added in tests.items():
        network, curve = retrain(name, target.network, data, added, settings, compute)
        save_network(network, stage.retrained(group, name))
        result[name] = {"tests": len(added), "clean_by_epoch": curve}
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
