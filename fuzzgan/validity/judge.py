"""Asking a referee or an auditor what an image shows."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fuzzgan.compute import in_batches
from fuzzgan.data.images import Images, to_float
from fuzzgan.networks.judges import PhotoJudge, look


@dataclass(frozen=True)
class Judge:
    network: nn.Module
    threshold: float

    @torch.no_grad()
    def probabilities(self, pixels: Tensor) -> Tensor:
        """(N, classes + 1). The last column is "none of these"."""
        return in_batches(lambda batch: self._look(batch)[0].softmax(1), pixels)

    @torch.no_grad()
    def points(self, pixels: Tensor) -> Tensor:
        """Where distances between images are taken, (N, any size)."""
        if isinstance(self.network, PhotoJudge):
            return in_batches(lambda batch: self._look(batch)[1], pixels)
        return to_float(pixels).flatten(1)

    def _look(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        return look(self.network, to_float(pixels, next(self.network.parameters()).device))

    def confidence(self, images: Images) -> Tensor:
        """The probability of each image's own label."""
        return self.probabilities(images.pixels).gather(1, images.labels[:, None])[:, 0]

    def passes(self, images: Images) -> Tensor:
        return self.confidence(images) > self.threshold
