"""Labelled images, and the one place where pixels change type."""

import hashlib
from dataclasses import dataclass, field
from io import BytesIO

import numpy as np
import torch
from PIL import Image
from torch import Tensor

Shape = tuple[int, int, int]
SPLITS = ("train", "validation", "test")
STATISTICS_SAMPLE = 100_000


def to_float(pixels: Tensor, device: torch.device | None = None) -> Tensor:
    """uint8 to floats in [0, 1]."""
    return pixels.to(device).float() / 255


def to_pixels(images: Tensor) -> Tensor:
    """Floats in [0, 1] to the uint8 values that a PNG holds."""
    return (images.detach().float().clamp(0, 1) * 255).round().to(torch.uint8)


def to_picture(pixels: Tensor) -> Image.Image:
    return Image.fromarray(pixels.permute(1, 2, 0).squeeze(2).numpy())


def from_picture(picture: Image.Image) -> Tensor:
    return (
        torch.from_numpy(np.array(picture)).view(picture.height, picture.width, -1).permute(2, 0, 1)
    )


def png_of(pixels: Tensor, compression: int = 1) -> bytes:
    to_picture(pixels).save(file := BytesIO(), "PNG", compress_level=compression)
    return file.getvalue()


@dataclass(frozen=True)
class Images:
    """`pixels` is uint8 (N, C, H, W); `labels` is int64 (N,)."""

    pixels: Tensor
    labels: Tensor

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: slice | Tensor) -> "Images":
        return Images(self.pixels[index], self.labels[index])

    def __add__(self, other: "Images") -> "Images":
        return Images(
            torch.cat([self.pixels, other.pixels]), torch.cat([self.labels, other.labels])
        )

    def draw(self, count: int) -> "Images":
        """Up to `count` different images, in random order."""
        return self[torch.randperm(len(self))[:count]]

    def digest(self) -> str:
        """Short, and led by a letter: a spreadsheet would turn 12e345 into a number."""
        content = hashlib.sha256(self.pixels.contiguous().flatten().numpy().data)
        content.update(self.labels.contiguous().flatten().numpy().data)
        return f"s{content.hexdigest()[:12]}"

    def on(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """Float images and labels, ready for a network."""
        return to_float(self.pixels, device), self.labels.to(device)


@dataclass(frozen=True)
class Dataset:
    """`names` are the images' own, by split, where they have any."""

    classes: list[str]
    train: Images
    validation: Images
    test: Images
    names: dict[str, list[str]] = field(default_factory=dict)
    # Validation, then test, where a store has them side by side and so needs no copy.
    joined: Images | None = None

    @property
    def held_out(self) -> Images:
        return self.joined or self.validation + self.test

    @property
    def shape(self) -> Shape:
        _, channels, height, width = self.train.pixels.shape
        return channels, height, width


def pixel_statistics(pixels: Tensor) -> tuple[float, float]:
    """Mean and standard deviation on the [0, 1] scale, without a float copy of the images."""
    pixels = pixels[:STATISTICS_SAMPLE]
    weights = torch.bincount(pixels.flatten(), minlength=256).double() / pixels.numel()
    levels = to_float(torch.arange(256)).double()
    mean = weights @ levels
    return mean.item(), (weights @ (levels - mean).square()).sqrt().item()


def is_grey(pixels: Tensor) -> bool:
    return bool((pixels == pixels[:, :1]).all())
