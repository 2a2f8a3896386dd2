"""Asking a referee or an auditor what an image shows."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fuzzgan.compute import in_batches
from fuzzgan.data.images import Images, to_float


@dataclass(frozen=True)
class Judge:
    network: nn.Module
    threshold: float

    @torch.no_grad()
    def probabilities(self, pixels: Tensor) -> Tensor:
        """(N, classes + 1). The last column is "none of these"."""
        device = next(self.network.parameters()).device
        return in_batches(lambda batch: self.network(to_float(batch, device)).softmax(1), pixels)

    def confidence(self, images: Images) -> Tensor:
        """The probability of each image's own label."""
        return self.probabilities(images.pixels).gather(1, images.labels[:, None])[:, 0]

    def passes(self, images: Images) -> Tensor:
        return self.confidence(images) > self.threshold
