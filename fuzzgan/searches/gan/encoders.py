"""The encoders of the warm start's autoencoder: a fixed one for photos, and a learned one."""

from math import prod

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.data.images import Images, Shape, to_float

SAMPLE = 10_000
# Keeps a direction in which a class hardly varies from being blown up.
RIDGE = 1e-3


def _inverse_root(codes: Tensor) -> Tensor:
    """The symmetric whitening, which turns a class's axes least away from the shared ones."""
    values, axes = torch.linalg.eigh(codes.T @ codes / max(len(codes), 1))
    root: Tensor = axes * (values + RIDGE).rsqrt() @ axes.T
    return root


class Layout(nn.Module):
    """Half of the noise is the leading principal components of an image's coarse colours.

    A learned posterior's codes stay correlated for long, and noise drawn afresh then gives much the
    same scene each time. These codes have mean 0 and unit covariance in every class.
    """

    centres: Tensor
    projections: Tensor

    def __init__(self, images: Images, classes: int, noise_size: int, cell_pixels: int) -> None:
        super().__init__()
        self.noise_size, self.cell_pixels = noise_size, cell_pixels
        sample = images[:SAMPLE]
        cells = torch.cat(
            [self._cells(to_float(part)) for part in sample.pixels.split(500)]
        ).double()
        axes = torch.linalg.eigh(cells.T.cov()).eigenvectors.flip(1)[:, : noise_size // 2]
        members = [cells[sample.labels == label] for label in range(classes)]
        centres = [each.sum(0) / max(len(each), 1) for each in members]
        projections = [
            axes @ _inverse_root((each - centre) @ axes)
            for each, centre in zip(members, centres, strict=True)
        ]
        self.register_buffer("centres", torch.stack(centres).float())
        self.register_buffer("projections", torch.stack(projections).float())

    def _cells(self, images: Tensor) -> Tensor:
        return F.avg_pool2d(images, self.cell_pixels).flatten(1)

    def forward(self, images: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """As a posterior gives them: the noise, and a divergence, which here is 0."""
        offsets = self._cells(images) - self.centres[classes]
        codes = (offsets[:, :, None] * self.projections[classes]).sum(1)
        free = torch.randn(len(codes), self.noise_size - codes.shape[1], device=codes.device)
        return torch.cat([codes, free], 1), codes.new_zeros(())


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
