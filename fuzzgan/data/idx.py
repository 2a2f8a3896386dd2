"""The header of an IDX file, and the names and checksums of MNIST's."""

import hashlib
import struct
from typing import IO

from fuzzgan.core.errors import FuzzGANError

FILES = {
    "train_images": "train-images-idx3-ubyte",
    "train_labels": "train-labels-idx1-ubyte",
    "test_images": "t10k-images-idx3-ubyte",
    "test_labels": "t10k-labels-idx1-ubyte",
}


def matches(content: bytes, md5: str) -> bool:
    """Checksums are of the decompressed bytes, because mirrors gzip them anew."""
    return hashlib.md5(content, usedforsecurity=False).hexdigest() == md5


def read_shape(file: IO[bytes], name: object) -> tuple[int, ...]:
    """Reads past the header."""
    magic = file.read(4)
    sizes = file.read(4 * int.from_bytes(magic[3:]))
    if magic[:3] != b"\0\0\x08" or not sizes or len(sizes) < 4 * magic[3]:
        raise FuzzGANError(f"{name} is not an IDX file of unsigned bytes.")
    return struct.unpack(f">{magic[3]}I", sizes)
