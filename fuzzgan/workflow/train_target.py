"""Train the classifier under test."""

from fuzzgan.files import write_json
from fuzzgan.networks.settings import TargetSettings
from fuzzgan.networks.summary import describe
from fuzzgan.networks.targets import build_target
from fuzzgan.networks.weights import save_network
from fuzzgan.target.model import Target
from fuzzgan.training.classifier import accuracy, train_classifier
from fuzzgan.training.settings import ClassifierSettings
from fuzzgan.workflow.inputs import load_data
from fuzzgan.workflow.resuming import resumable
from fuzzgan.workflow.stage import Stage


def train_target_step(stage: Stage) -> None:
    kind = stage.settings("target", TargetSettings)
    settings = stage.settings("train_target", ClassifierSettings)
    data, compute = load_data(stage), resumable(stage, kind, settings)
    network = build_target(data, kind, compute)
    curves = train_classifier("target", network, data.train, settings, compute)
    if not compute.writes:
        return
    save_network(network, stage.weights("target"))
    target = Target(network, network.layers, data.shape)
    result = {
        "name": network.title,
        "classes": data.classes,
        "training_images": len(data.train),
        "shape": data.shape,
        "layers": target.sizes_by_layer,
        "networks": {"Target": describe(network)},
        "test_accuracy": accuracy(network, data.test).item(),
        "validation_accuracy": accuracy(network, data.validation).item(),
        "curves": curves,
    }
    write_json(stage.result(stage.name), result)
