"""Layers that several networks share."""

from math import ceil

from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from fuzzgan.data.images import Shape


def grid_size(shape: Shape, stride: int) -> tuple[int, int]:
    """The rows and columns that padded convolutions of this total stride leave."""
    return ceil(shape[1] / stride), ceil(shape[2] / stride)


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def folded[M: nn.Module](network: M) -> M:
    """A frozen network, with each `convolution`'s norm worked into its weights, which is faster."""
    for block in list(network.modules()):
        if type(block) is nn.Sequential and [*map(type, block)][:2] == [nn.Conv2d, nn.BatchNorm2d]:
            block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()  # type: ignore[type-var,arg-type]
    return network.requires_grad_(False)


class Standardise(nn.Module):
    def __init__(self, mean: float, std: float) -> None:
        super().__init__()
        self.mean, self.std = mean, std

    def forward(self, images: Tensor) -> Tensor:
        return (images - self.mean) / self.std


class Residual(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.branch = nn.Sequential(*layers)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.branch(features)
        return features + change


class ResidualBlock(Residual):
    """Without batch normalisation, so that an image never depends on the rest of its batch."""

    def __init__(self, width: int) -> None:
        super().__init__(
            nn.ReLU(),
            nn.Conv2d(width, width, 3, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(width, width, 3, padding=1),
        )
