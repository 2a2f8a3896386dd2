"""The generator of Table II: an encoder, one transformer for each layer, a reconstructor."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod

import torch
from torch import Tensor, nn

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import ResidualBlock, grid_size
from fuzzgan.searches.gan.scene_parts import STRIDE, SceneEncoder, scene_reconstructor
from fuzzgan.searches.gan.settings import Architecture


class Encoder(nn.Module):
    """Embedding, Linear: noise and a class become a feature map."""

    def __init__(self, classes: int, noise_size: int, features: Shape) -> None:
        super().__init__()
        self.features = features
        self.embedding = nn.Embedding(classes, noise_size)
        self.linear = nn.Linear(3 * noise_size, prod(features))

    def forward(self, noise: Tensor, classes: Tensor) -> Tensor:
        meaning = self.embedding(classes)
        code: Tensor = self.linear(torch.cat([noise, meaning, noise * meaning], 1))
        return code.view(-1, *self.features).contiguous(memory_format=torch.channels_last)


class Transformer(nn.Module):
    """Embedding, Linear, residual blocks: a neuron of one layer becomes a shift of the map."""

    def __init__(self, neurons: int, size: int, features: Shape, blocks: int) -> None:
        super().__init__()
        self.features = features
        self.embedding = nn.Embedding(neurons, size)
        self.linear = nn.Linear(size, prod(features), bias=False)
        refining = [ResidualBlock(features[0]) for _ in range(blocks)]
        self.blocks = nn.ModuleList(refining)
        # A new transformer changes nothing, so a warm-started generator keeps its images.
        for last in (self.linear, *(block.branch[-1] for block in refining)):
            for parameter in last.parameters():
                nn.init.zeros_(parameter)

    def forward(self, index: Tensor) -> Tensor:
        """An index outside the layer gives no shift."""
        nearest = index.clamp(0, self.embedding.num_embeddings - 1)
        shift: Tensor = self.linear(self.embedding(nearest)).view(-1, *self.features)
        for block in self.blocks:
            shift = block(shift)
        return shift * (nearest == index).view(-1, 1, 1, 1)


def _reconstructor(width: int, channels: int) -> nn.Sequential:
    return nn.Sequential(
        *(ResidualBlock(width) for _ in range(4)),
        nn.Upsample(scale_factor=2),
        ResidualBlock(width),
        nn.ReLU(),
        nn.Conv2d(width, 4 * channels, 3, padding=1),
        nn.PixelShuffle(2),
    )


class Generator(nn.Module):
    """With no `layer_sizes` it has no transformers, and is a plain conditional generator."""

    def __init__(
        self,
        shape: Shape,
        classes: int,
        noise_size: int,
        width: int,
        layer_sizes: Sequence[int] = (),
        architecture: Architecture = "mnist",
    ) -> None:
        super().__init__()
        self.shape, self.noise_size = shape, noise_size
        self.first_neurons = [0, *accumulate(layer_sizes)]
        scenes = architecture == "lsun"
        features = (
            (4 * width, *grid_size(shape, STRIDE)) if scenes else (width, *grid_size(shape, 4))
        )
        self.encoder = (SceneEncoder if scenes else Encoder)(classes, noise_size, features)
        self.transformers = nn.ModuleList(
            Transformer(neurons, noise_size, features, 2 if scenes else 0)
            for neurons in layer_sizes
        )
        self.reconstructor = (scene_reconstructor if scenes else _reconstructor)(width, shape[0])
        self.squash = nn.Sigmoid() if scenes else nn.Tanh()

    def start_at(self, brightness: float) -> None:
        """Centre an untrained generator's pixels on this level, in [0, 1]."""
        logit = torch.tensor(brightness).logit(eps=0.01).item()
        last = [part for part in self.reconstructor if isinstance(part, nn.Conv2d)][-1]
        assert last.bias is not None
        nn.init.constant_(last.bias, logit / 2 if isinstance(self.squash, nn.Tanh) else logit)

    def noise(self, classes: Tensor) -> Tensor:
        return torch.randn(len(classes), self.noise_size, device=classes.device)

    def forward(
        self,
        noise: Tensor,
        classes: Tensor,
        neurons: Tensor | None = None,
        layer: int | None = None,
    ) -> Tensor:
        """Images in [0, 1]. Give `layer` when all neurons are in it: no other transformer runs."""
        features = self.encoder(noise, classes)
        if neurons is not None:
            for index in range(len(self.transformers)) if layer is None else [layer]:
                features = features + self.transformers[index](neurons - self.first_neurons[index])
        images: Tensor = self.squash(self._unsquashed(features))
        return (images + 1) / 2 if isinstance(self.squash, nn.Tanh) else images

    def pixel_logits(self, noise: Tensor, classes: Tensor) -> Tensor:
        """Their sigmoid is the image: (tanh(x) + 1) / 2 is sigmoid(2x)."""
        drawn = self._unsquashed(self.encoder(noise, classes))
        return 2 * drawn if isinstance(self.squash, nn.Tanh) else drawn

    def _unsquashed(self, features: Tensor) -> Tensor:
        drawn: Tensor = self.reconstructor(features)
        return drawn[..., : self.shape[1], : self.shape[2]].float()
