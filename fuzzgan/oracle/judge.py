"""Asking a referee or an auditor what an image shows."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fuzzgan.core.compute import batches_of, device_of, in_batches
from fuzzgan.data.images import Images, to_float
from fuzzgan.oracle.networks import FeatureJudge, look


@dataclass(frozen=True)
class Judge:
    network: nn.Module
    threshold: float

    @torch.no_grad()
    def read(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """`probabilities` and `points`, from one pass."""
        device = device_of(self.network)
        seen = [look(self.network, to_float(batch, device)) for batch in batches_of(pixels)]
        logits, points = (torch.cat(each).cpu() for each in zip(*seen, strict=True))
        return logits.softmax(1), points

    def probabilities(self, pixels: Tensor) -> Tensor:
        """(N, classes + 1). The last column is "none of these"."""
        return in_batches(lambda batch: self.read(batch)[0], pixels)

    def points(self, pixels: Tensor) -> Tensor:
        """Where distances between images are taken, (N, any size)."""
        if isinstance(self.network, FeatureJudge):
            return self.read(pixels)[1]
        return to_float(pixels).flatten(1)

    def examine(self, images: Images) -> tuple[Tensor, Tensor]:
        """`confidence` and `points`, from one pass."""
        probabilities, points = self.read(images.pixels)
        return probabilities.gather(1, images.labels[:, None])[:, 0], points

    def confidence(self, images: Images) -> Tensor:
        """The probability of each image's own label."""
        return in_batches(lambda *x: self.examine(Images(*x))[0], images.pixels, images.labels)

    def passes(self, images: Images) -> Tensor:
        return self.confidence(images) > self.threshold
