"""Opening the data that a manifest describes, as training, validation and test splits."""

import warnings
from io import BytesIO
from itertools import accumulate, pairwise
from math import prod
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import read_json
from fuzzgan.core.settings import Count, Section
from fuzzgan.data.idx import FILES, matches, read_shape
from fuzzgan.data.images import SPLITS, Dataset, Images, Shape
from fuzzgan.data.store import LABELS, NAMES, PIXELS


class SplitSettings(Section):
    train: Count | None
    validation: Annotated[Count, Field(ge=4)]
    test: Count | None


def split_sizes(split: SplitSettings, known: int, test: int) -> tuple[int, int, int]:
    """Training and validation share the `known` images. A size of None takes all that is left."""
    train, tested = split.train or max(known - split.validation, 1), split.test or test
    if train + split.validation > known or tested > test:
        raise FuzzGANError(
            f"split asks for {train} training, {split.validation} validation and "
            f"{tested} test images. There are {known} for the first two together, "
            f"and {test} for the third."
        )
    return train, split.validation, tested


def open_store(folder: Path, images: int, shape: Shape) -> Images:
    """Read-only: the system pages pixels in and out, so the store may be larger than memory."""
    pixels = np.memmap(folder / PIXELS, np.uint8, "r", shape=(images, *shape))
    labels = np.memmap(folder / LABELS, np.int64, "r", shape=(images,))
    with warnings.catch_warnings(action="ignore"):  # PyTorch has no read-only tensors.
        return Images(torch.from_numpy(pixels), torch.from_numpy(labels))


def parse_idx(content: bytes) -> Tensor:
    """The array in an IDX file of unsigned bytes."""
    shape = read_shape(file := BytesIO(content), "A file of MNIST")
    start = file.tell()
    if prod(shape) != len(content) - start:
        raise FuzzGANError(f"An IDX header says {shape}, but {len(content) - start} bytes follow.")
    return torch.frombuffer(bytearray(content), dtype=torch.uint8, offset=start).reshape(shape)


def load_mnist(folder: Path, checksums: dict[str, str], split: SplitSettings) -> Dataset:
    """Validation is the end of the training file, so the splits never depend on the seed."""

    def read(part: str) -> Tensor:
        path = folder / FILES[part]
        if not path.is_file() or not matches(content := path.read_bytes(), checksums[part]):
            raise FuzzGANError(
                f"{path} is missing or damaged. "
                "Fetch it again with: dvc repro --force --single-item download"
            )
        return parse_idx(content)

    known, test = (
        Images(read(f"{name}_images")[:, None], read(f"{name}_labels").long())
        for name in ("train", "test")
    )
    train, validation, tested = split_sizes(split, len(known), len(test))
    classes = [str(label) for label in range(int(known.labels.max()) + 1)]
    return Dataset(classes, known[:train], known[-validation:], test[:tested])


def _open(folder: Path, images: int, shape: Shape, remedy: str) -> Images:
    try:
        return open_store(folder, images, shape)
    except (OSError, ValueError) as error:
        raise FuzzGANError(
            f"The decoded images in {folder} are missing or damaged. {remedy}"
        ) from error


def load_lsun(folder: Path, manifest: dict[str, Any], split: SplitSettings) -> Dataset:
    """Validation is the start of the training store, where all categories take turns."""
    side, remedy = manifest["side"], "Make them again with: dvc repro --force prepare"
    known, test = (
        _open(folder / manifest[part]["store"], manifest[part]["images"], (3, side, side), remedy)
        for part in ("known", "test")
    )
    train, validation, tested = split_sizes(split, len(known), len(test))
    rest = known[validation:]
    return Dataset(manifest["classes"], rest[:train], known[:validation], test[:tested])


def load_images(folder: Path, manifest: dict[str, Any]) -> Dataset:
    """Grey images have one channel, whatever the model takes, so that no edit colours them."""
    store, remedy = (
        folder / manifest["store"],
        f"Delete {folder}, and give the run's command again.",
    )
    ends = [0, *accumulate(manifest["images"][split] for split in SPLITS)]
    images = _open(store, ends[-1], tuple(manifest["shape"]), remedy)
    if "answers" in manifest:  # They stand in for labels.
        images = Images(images.pixels, torch.tensor(manifest["answers"]))
    if manifest["grey"]:
        images = Images(images.pixels[:, :1], images.labels)
    train, validation, test = parts = [slice(*pair) for pair in pairwise(ends)]
    listed = read_json(store / NAMES)
    names = {split: listed[part] for split, part in zip(SPLITS, parts, strict=True)}
    splits = images[train], images[validation], images[test]
    return Dataset(manifest["classes"], *splits, names, images[validation.start :])


def open_dataset(folder: Path, manifest: dict[str, Any], split: SplitSettings | None) -> Dataset:
    """A user's store has its own splits. MNIST and LSUN are cut by `split`."""
    if split is None:
        return load_images(folder, manifest)
    if "md5" in manifest:
        return load_mnist(folder, manifest["md5"], split)
    return load_lsun(folder, manifest, split)
