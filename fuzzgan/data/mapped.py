"""A store: raw uint8 pixels and int64 labels, mapped into memory."""

import warnings
from pathlib import Path

import numpy as np
import torch

from fuzzgan.data.images import Images, Shape
from fuzzgan.data.store import LABELS, PIXELS


def open_store(folder: Path, images: int, shape: Shape) -> Images:
    """Read-only: the system pages pixels in and out, so the store may be larger than memory."""
    pixels = np.memmap(folder / PIXELS, np.uint8, "r", shape=(images, *shape))
    labels = np.memmap(folder / LABELS, np.int64, "r", shape=(images,))
    with warnings.catch_warnings(action="ignore"):  # PyTorch has no read-only tensors.
        return Images(torch.from_numpy(pixels), torch.from_numpy(labels))
