"""LSUN's stores, mapped into memory, as training, validation and test splits."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from fuzzgan.data.images import Dataset, Images, split_sizes
from fuzzgan.data.settings import SplitSettings
from fuzzgan.data.store import LABELS, PIXELS
from fuzzgan.errors import FuzzGANError


def open_store(folder: Path, images: int, side: int) -> Images:
    """Read-only: the system pages pixels in and out, so the store may be larger than memory."""
    try:
        pixels = np.memmap(folder / PIXELS, np.uint8, "r", shape=(images, 3, side, side))
        labels = np.memmap(folder / LABELS, np.int64, "r", shape=(images,))
    except (OSError, ValueError) as error:
        raise FuzzGANError(
            f"{folder} is missing or damaged. Make it again with: dvc repro --force prepare"
        ) from error
    with warnings.catch_warnings(action="ignore"):  # PyTorch has no read-only tensors.
        return Images(torch.from_numpy(pixels), torch.from_numpy(labels))


def load_lsun(folder: Path, manifest: dict[str, Any], split: SplitSettings) -> Dataset:
    """Validation is the start of the training store, where all categories take turns."""
    known, test = (
        open_store(folder / manifest[part]["store"], manifest[part]["images"], manifest["side"])
        for part in ("known", "test")
    )
    train, validation, tested = split_sizes(split, len(known), len(test))
    rest = known[validation:]
    return Dataset(manifest["classes"], rest[:train], known[:validation], test[:tested])
