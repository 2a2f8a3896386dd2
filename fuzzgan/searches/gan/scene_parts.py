"""The parts that only Table II's LSUN column has."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import Residual

# How many times wider the image is than the generator's first feature map.
STRIDE = 16
CLASS_GAIN = 4
INITIAL_GRAIN = 0.7


class Grain(nn.Module):
    """Fresh noise at each place. Without it every forest gets the same leaves."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.strength = nn.Parameter(torch.full((width, 1, 1), INITIAL_GRAIN))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.strength.to(features.dtype) * torch.randn_like(features)


class NormalisedBlock(Residual):
    """A residual block with batch normalisation. Given `outputs`, it first doubles the size."""

    label = "ResidualBlock"

    def __init__(self, inputs: int, outputs: int | None = None) -> None:
        width = outputs or inputs
        layers: list[nn.Module] = []
        for _ in range(2):
            convolution = nn.Conv2d(width, width, 3, padding=1, bias=False)
            layers += [nn.BatchNorm2d(width), nn.ReLU(inplace=True), convolution]
        super().__init__(*layers)
        self.grow = nn.Sequential()
        if outputs:
            self.grow.extend(
                [
                    nn.BatchNorm2d(inputs),
                    Grain(inputs),
                    nn.Conv2d(inputs, outputs, 1),
                    nn.Upsample(scale_factor=2),
                ]
            )

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(self.grow(features))


class HalvingBlock(Residual):
    """The discriminator's residual block, with spectral normalisation."""

    label = "ResidualBlock"

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(
            spectral_norm(nn.Conv2d(inputs, outputs, 3, 2, 1)),
            nn.LeakyReLU(0.2, inplace=True),
            spectral_norm(nn.Conv2d(outputs, outputs, 3, 1, 1)),
        )
        self.shortcut = nn.Sequential(
            nn.AvgPool2d(2, ceil_mode=True), spectral_norm(nn.Conv2d(inputs, outputs, 1))
        )

    def forward(self, features: Tensor) -> Tensor:
        return F.leaky_relu(self.branch(features) + self.shortcut(features), 0.2)


class SceneEncoder(nn.Module):
    """Linear, ResidualBlock × 2. Each class also reads the noise in a way of its own."""

    def __init__(self, classes: int, noise_size: int, features: Shape) -> None:
        super().__init__()
        self.classes, self.features = classes, features
        inputs = noise_size + classes + noise_size * classes
        self.linear = nn.Linear(inputs, features[0] * features[1] * features[2])
        self.blocks = nn.Sequential(*(NormalisedBlock(features[0]) for _ in range(2)))

    def forward(self, noise: Tensor, classes: Tensor) -> Tensor:
        which = (classes[:, None] == torch.arange(self.classes, device=classes.device)).float()
        by_class = (which[:, :, None] * noise[:, None]).flatten(1)
        code = self.linear(torch.cat([noise, CLASS_GAIN * which, by_class], 1))
        code = code.view(-1, *self.features).contiguous(memory_format=torch.channels_last)
        features: Tensor = self.blocks(code)
        return features


def scene_reconstructor(width: int, channels: int) -> nn.Sequential:
    """From 4 × `width` features. The last doubling is a pixel shuffle, at a quarter of the cost."""
    widths = [4 * width] * 3 + [2 * width] * 4 + [width] * 2
    layers: list[nn.Module] = [
        NormalisedBlock(inputs, outputs if outputs != inputs else None)
        for inputs, outputs in pairwise(widths)
    ]
    layers += [nn.BatchNorm2d(width), nn.Upsample(scale_factor=2)]
    for _ in range(2):
        convolution = nn.Conv2d(width, width, 3, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(width), nn.LeakyReLU(0.2, inplace=True)]
    return nn.Sequential(*layers, nn.Conv2d(width, 4 * channels, 3, padding=1), nn.PixelShuffle(2))
