"""LSUN's stores, mapped into memory, as training, validation and test splits."""

from pathlib import Path
from typing import Any

from fuzzgan.data.images import Dataset, Images, split_sizes
from fuzzgan.data.mapped import open_store
from fuzzgan.data.settings import SplitSettings
from fuzzgan.errors import FuzzGANError


def _open(folder: Path, images: int, side: int) -> Images:
    try:
        return open_store(folder, images, (3, side, side))
    except (OSError, ValueError) as error:
        raise FuzzGANError(
            f"{folder} is missing or damaged. Make it again with: dvc repro --force prepare"
        ) from error


def load_lsun(folder: Path, manifest: dict[str, Any], split: SplitSettings) -> Dataset:
    """Validation is the start of the training store, where all categories take turns."""
    known, test = (
        _open(folder / manifest[part]["store"], manifest[part]["images"], manifest["side"])
        for part in ("known", "test")
    )
    train, validation, tested = split_sizes(split, len(known), len(test))
    rest = known[validation:]
    return Dataset(manifest["classes"], rest[:train], known[:validation], test[:tested])
