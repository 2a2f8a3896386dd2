"""Reading MNIST's IDX files into training, validation and test splits."""

from io import BytesIO
from math import prod
from pathlib import Path

import torch
from torch import Tensor

from fuzzgan.data.idx import read_shape
from fuzzgan.data.images import Dataset, Images, split_sizes
from fuzzgan.data.mnist_files import FILES, matches
from fuzzgan.data.settings import SplitSettings
from fuzzgan.errors import FuzzGANError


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
