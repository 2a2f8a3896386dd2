"""The paper's two classifiers under test. Each lists the `layers` whose neurons count."""

from collections import OrderedDict
from typing import Annotated

from torch import nn

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, Section, one_of
from fuzzgan.data.images import Dataset, Shape, pixel_statistics
from fuzzgan.networks.blocks import Standardise, convolution
from fuzzgan.networks.weights import build

# VGG-11: each convolution's channels, in multiples of the first's.
GROWTH = (1, 2, 4, 4, 8, 8, 8, 8)


class LeNet1(nn.Sequential):
    """As DeepXplore defines it: 5×5 kernels, same padding, ReLU, 2×2 max pooling."""

    title = "LeNet-1"
    layers = ("conv1", "pool1", "conv2", "pool2", "logits", "softmax")

    def __init__(self, shape: Shape, classes: int, mean: float, std: float, width: int = 4) -> None:
        channels, rows, columns = shape
        super().__init__(
            OrderedDict(
                standardise=Standardise(mean, std),
                conv1=nn.Sequential(nn.Conv2d(channels, width, 5, padding=2), nn.ReLU()),
                pool1=nn.MaxPool2d(2),
                conv2=nn.Sequential(nn.Conv2d(width, 3 * width, 5, padding=2), nn.ReLU()),
                pool2=nn.MaxPool2d(2),
                flatten=nn.Flatten(),
                logits=nn.Linear(3 * width * (rows // 4) * (columns // 4), classes),
            )
        )
        self.shape = shape


class Vgg11(nn.Sequential):
    """With batch normalisation. The full network has a `width` of 64."""

    title = "VGG-11"
    layers = (
        *("conv1", "pool1", "conv2", "pool2", "conv3", "conv4", "pool3", "conv5", "conv6"),
        *("pool4", "conv7", "conv8", "pool5", "dense", "logits"),
    )

    def __init__(self, shape: Shape, classes: int, mean: float, std: float, width: int) -> None:
        parts = OrderedDict[str, nn.Module](standardise=Standardise(mean, std))
        channels, growth = shape[0], iter(GROWTH)
        for name in self.layers[:-2]:
            if name.startswith("pool"):
                parts[name] = nn.MaxPool2d(2)
            else:
                inputs, channels = channels, width * next(growth)
                parts[name] = convolution(inputs, channels)
        features = channels * (shape[1] // 32) * (shape[2] // 32)
        parts["flatten"] = nn.Flatten()
        parts["dense"] = nn.Sequential(nn.Linear(features, channels), nn.ReLU())
        parts["logits"] = nn.Linear(channels, classes)
        super().__init__(parts)
        self.shape = shape


TARGETS: dict[str, type[LeNet1 | Vgg11]] = {"lenet1": LeNet1, "vgg11": Vgg11}
TARGET_KINDS = tuple(TARGETS.values())


class TargetSettings(Section):
    network: Annotated[str, one_of(TARGETS)]
    width: Count


def build_target(data: Dataset, settings: TargetSettings, compute: Compute) -> LeNet1 | Vgg11:
    if (kind := TARGETS[settings.network]) is Vgg11 and min(data.shape[1:]) < 32:
        raise FuzzGANError(f"VGG-11 needs 32×32 pixels or more. The images are {data.shape[1:]}.")
    mean, std = pixel_statistics(data.train.pixels)
    subject = {"shape": data.shape, "classes": len(data.classes), "mean": mean, "std": std}
    return build(kind, compute, **subject, width=settings.width)
