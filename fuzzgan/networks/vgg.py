"""VGG-11 with batch normalisation: 8 convolutions, 5 pools, one dense layer and the logits."""

from collections import OrderedDict

from torch import nn

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import Standardise, convolution
from fuzzgan.networks.settings import LAYERS

# Each convolution's channels, in multiples of the first's.
GROWTH = (1, 2, 4, 4, 8, 8, 8, 8)


class Vgg11(nn.Sequential):
    """The full network has a `width` of 64."""

    title = "VGG-11"
    layers = LAYERS["vgg11"]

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
