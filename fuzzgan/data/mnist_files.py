"""The names of MNIST's files and how they are checked."""

import hashlib

FILES = {
    "train_images": "train-images-idx3-ubyte",
    "train_labels": "train-labels-idx1-ubyte",
    "test_images": "t10k-images-idx3-ubyte",
    "test_labels": "t10k-labels-idx1-ubyte",
}


def matches(content: bytes, md5: str) -> bool:
    """Checksums are of the decompressed bytes, because mirrors gzip them anew."""
    return hashlib.md5(content, usedforsecurity=False).hexdigest() == md5
