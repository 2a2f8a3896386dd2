"""The encoder of the warm start's autoencoder."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.data.images import Shape


class Posterior(nn.Module):
    """Which noise lies behind an image. Given `cell_pixels`, it sees only each cell's mean."""

    def __init__(
        self, shape: Shape, classes: int, noise_size: int, width: int, cell_pixels: int | None
    ) -> None:
        super().__init__()
        self.cell_pixels, cell = cell_pixels, cell_pixels or 1
        self.pixels = nn.Linear(shape[0] * (shape[1] // cell) * (shape[2] // cell), width)
        self.embedding = nn.Embedding(classes, width)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, 2 * noise_size))

    def forward(self, images: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """A draw of the noise, and the batch's total KL divergence from the prior."""
        if self.cell_pixels:
            images = F.avg_pool2d(images, self.cell_pixels) - 0.5
        moments = self.head(self.pixels(images.flatten(1)) + self.embedding(classes))
        mean, log_variance = moments.float().chunk(2, 1)
        noise = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        return noise, (mean.square() + log_variance.exp() - 1 - log_variance).sum() / 2
