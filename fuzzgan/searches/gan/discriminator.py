"""The discriminator of Table II, with a head for "real or generated" and one for the class."""

from itertools import pairwise
from math import prod

from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import grid_size
from fuzzgan.searches.gan.scene_parts import HalvingBlock
from fuzzgan.searches.gan.settings import Architecture


class Discriminator(nn.Module):
    def __init__(
        self,
        shape: Shape,
        classes: int,
        width: int,
        dropout: float,
        architecture: Architecture = "mnist",
    ) -> None:
        super().__init__()
        widths = (shape[0], width, 2 * width, 2 * width, 4 * width)
        layers: list[nn.Module] = []
        strides = (2, 2, 2, 2) if architecture == "lsun" else (2, 2, 1, 2)
        for (inputs, outputs), stride in zip(pairwise(widths), strides, strict=True):
            if architecture == "lsun":
                layers += [HalvingBlock(inputs, outputs)]
            else:
                layers += [
                    spectral_norm(nn.Conv2d(inputs, outputs, 3, stride, 1)),
                    nn.LeakyReLU(0.2),
                ]
            layers += [nn.Dropout2d(dropout)] if dropout else []
        self.trunk = nn.Sequential(*layers, nn.Flatten())
        features = widths[-1] * prod(grid_size(shape, prod(strides)))
        self.real_head = nn.Linear(features, 1)
        self.class_head = nn.Linear(features, classes)
        self.projection = nn.Linear(features, classes)

    def forward(self, images: Tensor, classes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits for "real" (N,) and for the classes (N, K). The losses apply the sigmoid.

        Given `classes`, "real" means "a real image of that class". The paper's method gives none.
        """
        features = self.trunk(images * 2 - 1)
        real = self.real_head(features)
        if classes is not None:
            real = real + self.projection(features).gather(1, classes[:, None])
        return real[:, 0].float(), self.class_head(features).float()
