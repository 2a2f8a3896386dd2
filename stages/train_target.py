"""Train the classifier under test."""

from fuzzgan.data.images import pixel_statistics
from fuzzgan.files import write_json
from fuzzgan.networks.lenet import LeNet1
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import build, save_network
from fuzzgan.target.model import Target
from fuzzgan.training.classifier import accuracy, train_classifier
from fuzzgan.training.settings import ClassifierSettings
from stages.inputs import load_data, resumable
from stages.runner import Stage, run


def main(stage: Stage) -> None:
    settings = stage.settings("target", ClassifierSettings)
    data, compute = load_data(stage), resumable(stage, settings)
    mean, std = pixel_statistics(data.train.pixels)
    network = build(
        LeNet1, compute, shape=data.shape, classes=len(data.classes), mean=mean, std=std
    )
    curves = train_classifier("target", network, data.train, settings, compute)
    save_network(network, stage.weights("target"))
    target = Target(network, network.hidden_layers, data.shape)
    result = {
        "name": "LeNet-1",
        "classes": data.classes,
        "shape": data.shape,
        "layers": dict(zip(target.layers, target.layer_sizes, strict=True)),
        "networks": {"Target": describe(network)},
        "test_accuracy": accuracy(network, data.test).item(),
        "validation_accuracy": accuracy(network, data.validation).item(),
        "curves": curves,
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
