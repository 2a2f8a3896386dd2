"""Train the classifier under test."""

from pathlib import Path
from typing import Annotated

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.files import write_json
from fuzzgan.networks.summary import describe
from fuzzgan.networks.targets import TargetSettings, build_target
from fuzzgan.networks.weights import save_network
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Out, Result
from fuzzgan.steps.machine import Training
from fuzzgan.training.classifier import ClassifierSettings, accuracy, train_classifier


def train_target(
    target: TargetSettings,
    train_target: ClassifierSettings,
    data: Data,
    compute: Training,
    weights: Annotated[Path, Out("weights/target.safetensors")],
    out: Result,
) -> None:
    network = build_target(data, target, compute)
    curves = train_classifier("target", network, data.train, train_target, compute)
    save_network(network, weights)
    result = {
        "name": network.title,
        "classes": data.classes,
        "training_images": len(data.train),
        "shape": data.shape,
        "layers": WhiteBox(network, network.layers, data.shape).sizes_by_layer,
        "networks": {"Target": describe(network)},
        "test_accuracy": accuracy(network, data.test).item(),
        "validation_accuracy": accuracy(network, data.validation).item(),
        "curves": curves,
    }
    write_json(out, result)
