"""The referee and the auditor. Each has one output for each class, then one for "none of these"."""

from math import prod

from torch import nn

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import Residual, grid_size


def _convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Referee(nn.Sequential):
    """A plain stack of strided convolutions with a dense head."""

    def __init__(self, shape: Shape, classes: int, width: int) -> None:
        super().__init__(
            _convolution(shape[0], width, kernel=5, stride=2),
            _convolution(width, width),
            _convolution(width, 2 * width, stride=2),
            _convolution(2 * width, 2 * width),
            _convolution(2 * width, 3 * width, stride=2),
            nn.Flatten(),
            nn.Linear(3 * width * prod(grid_size(shape, 8)), 4 * width),
            nn.ReLU(inplace=True),
            nn.Linear(4 * width, classes + 1),
        )


class Auditor(nn.Sequential):
    """A residual network with max pooling and a global average."""

    def __init__(self, shape: Shape, classes: int, width: int) -> None:
        super().__init__(
            _convolution(shape[0], width, kernel=7, stride=2),
            _convolution(width, 2 * width),
            nn.MaxPool2d(2, ceil_mode=True),
            Residual(_convolution(2 * width, 2 * width)),
            _convolution(2 * width, 3 * width, stride=2),
            Residual(_convolution(3 * width, 3 * width)),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(3 * width, classes + 1),
        )


JUDGES: dict[str, type[nn.Module]] = {"referee": Referee, "auditor": Auditor}
