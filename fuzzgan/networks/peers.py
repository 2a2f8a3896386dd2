"""Small classifiers of the target's data: stand-ins to train against, and witnesses to score on."""

from collections.abc import Callable
from itertools import pairwise
from math import prod

from torch import nn

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import Standardise, grid_size

Layers = list[nn.Module]


def _pooled(inputs: int, outputs: int) -> Layers:
    return [nn.Conv2d(inputs, outputs, 5, padding=2), nn.MaxPool2d(2, ceil_mode=True), nn.ReLU()]


def _strided(inputs: int, outputs: int, kernel: int) -> Layers:
    return [nn.Conv2d(inputs, outputs, kernel, 2, kernel // 2), nn.ReLU()]


# From the input's channels: layers that leave a quarter of each side, if there are any, and the
# widths of their output and of the dense layers after it.
PLANS: dict[str, Callable[[int], tuple[Layers, list[int]]]] = {
    "LeNet-1": lambda n: ([*_pooled(n, 4), *_pooled(4, 12)], [12]),
    "LeNet-4": lambda n: ([*_pooled(n, 4), *_pooled(4, 16)], [16, 120]),
    "LeNet-5": lambda n: ([*_pooled(n, 6), *_pooled(6, 16)], [16, 120, 84]),
    "MLP": lambda n: ([], [n, 256, 128]),
    "strided": lambda n: ([*_strided(n, 8, 5), *_strided(8, 16, 3)], [16, 64]),
    "shallow": lambda n: (
        [
            *_strided(n, 8, 5),
            nn.Conv2d(8, 16, 3, padding=1),
            nn.MaxPool2d(2, ceil_mode=True),
            nn.ReLU(),
        ],
        [16],
    ),
}


class Peer(nn.Sequential):
    def __init__(self, plan: str, shape: Shape, classes: int, mean: float, std: float) -> None:
        layers, (channels, *hidden) = PLANS[plan](shape[0])
        widths = [channels * prod(grid_size(shape, 4 if layers else 1)), *hidden]
        dense = (part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU()))
        head = nn.Linear(widths[-1], classes)
        super().__init__(Standardise(mean, std), *layers, nn.Flatten(), *dense, head)
