"""What a judge trains on: changes that keep an image's class, and images that have none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from fuzzgan.imaging import photos, strokes


@dataclass(frozen=True)
class Lessons:
    vary: Callable[[Tensor, float], Tensor]
    spoilers: Sequence[Callable[[Tensor, Tensor], Tensor]]

    def spoil(self, images: Tensor, labels: Tensor) -> Tensor:
        """One image of no class for each input, made from it and from one of another class."""
        chance = torch.rand(len(labels), len(labels), device=labels.device)
        partners = images[(chance + (labels[:, None] != labels)).argmax(1)]
        pieces = (each.tensor_split(len(self.spoilers)) for each in (images, partners))
        shares = zip(self.spoilers, *pieces, strict=True)
        spoilt = [spoiler(first, second) for spoiler, first, second in shares if len(first)]
        return torch.cat(spoilt).clamp(0, 1)


STROKES = Lessons(strokes.vary, strokes.SPOILERS)
PHOTOS = Lessons(photos.vary, photos.SPOILERS)
