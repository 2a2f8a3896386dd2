"""The encoder of the warm start's autoencoder."""

from math import prod

import torch
from torch import Tensor, nn

from fuzzgan.data.images import Shape


class Posterior(nn.Module):
    """Which noise lies behind an image."""

    def __init__(self, shape: Shape, classes: int, noise_size: int, width: int) -> None:
        super().__init__()
        self.pixels = nn.Linear(prod(shape), width)
        self.embedding = nn.Embedding(classes, width)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, 2 * noise_size))

    def forward(self, images: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """A draw of the noise, and the batch's total KL divergence from the prior."""
        moments = self.head(self.pixels(images.flatten(1)) + self.embedding(classes))
        mean, log_variance = moments.float().chunk(2, 1)
        noise = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        return noise, (mean.square() + log_variance.exp() - 1 - log_variance).sum() / 2
