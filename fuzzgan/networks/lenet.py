"""LeNet-1 as DeepXplore defines it: 5×5 kernels, same padding, ReLU, 2×2 max pooling."""

from collections import OrderedDict

from torch import nn

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import Standardise
from fuzzgan.networks.settings import LAYERS


class LeNet1(nn.Sequential):
    title = "LeNet-1"
    layers = LAYERS["lenet1"]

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
