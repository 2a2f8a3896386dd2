"""Decoding a user's images: a sample into memory, or all of them once into a store."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from fuzzgan.core.compute import batch_size_for
from fuzzgan.core.files import (
    atomic_folder,
    exclusively,
    read_json,
    remove_scratch,
    require_space,
    write_json,
    writing,
)
from fuzzgan.data.datasets import open_store
from fuzzgan.data.images import SPLITS, Images, Shape
from fuzzgan.data.pictures import Framing, planes
from fuzzgan.data.store import NAMES, StoreWriter
from fuzzgan.reading.near_copies import near_copies
from fuzzgan.reading.selection import Selection
from fuzzgan.reading.splits import Splits

# Raise it whenever decoding gives other pixels.
STORE_VERSION = 2
MANIFEST = "manifest.json"


def _decoded(images: Selection, shape: Shape, framing: Framing) -> Iterator[tuple[int, Any]]:
    return images.decode(partial(planes, shape=shape, framing=framing), max(framing.scaled))


def decode_all(images: Selection, shape: Shape, framing: Framing) -> Images:
    """In memory, for a sample."""
    pixels = np.empty((len(images), *shape), np.uint8)
    for place, image in _decoded(images, shape, framing):
        pixels[place] = image
    return Images(torch.from_numpy(pixels), torch.from_numpy(images.labels.copy()))


def decode_in_blocks(images: Selection, shape: Shape, framing: Framing) -> Iterator[Tensor]:
    """The pixels alone, in the order stored, a batch at a time."""
    decoded = _decoded(images, shape, framing)
    while block := [image for _, image in islice(decoded, batch_size_for(shape))]:
        yield torch.from_numpy(np.stack(block))


def _fill(folder: Path, splits: Splits, shape: Shape, framing: Framing) -> dict[str, Any]:
    require_space(folder, len(images := splits.joined) * prod(shape), "Decoding the images")
    grey, decoded = True, _decoded(images, shape, framing)
    with closing(StoreWriter(folder, prod(shape))) as store:
        for place, image in tqdm(decoded, "decode", len(images), mininterval=1):
            store.put(place, image.tobytes(), [images.labels[place]])
            grey = grey and (shape[0] == 1 or bool((image == image[0]).all()))
        store.sync()
        copies = near_copies(splits, open_store(folder, len(images), shape))
        kept = splits.without(copies).require_enough()
        store.drop(copies, len(images))
    write_json(folder / NAMES, kept.joined.names)
    return {
        "classes": images.classes,
        "shape": list(shape),
        "grey": grey,
        "images": {name: len(kept[name]) for name in SPLITS},
        "near_copies": list(map(asdict, copies.values())),
    }


def stamp_of(splits: Splits, shape: Shape, framing: Framing) -> str:
    """Changes with anything that could change the store, and with nothing else."""
    recipe = (STORE_VERSION, splits.digest, len(splits.joined), shape, framing)
    return hashlib.sha256(ascii(recipe).encode()).hexdigest()[:16]


def store_images(folder: Path, splits: Splits, shape: Shape, framing: Framing) -> dict[str, Any]:
    """The store's manifest. Held-out images that are near copies of training images stay out."""
    store = folder / f"store-{stamp_of(splits, shape, framing)}"
    with writing(folder), exclusively(folder):
        if not store.exists():
            remove_scratch(store)
            with atomic_folder(store) as scratch:
                write_json(scratch / MANIFEST, _fill(scratch, splits, shape, framing))
        return {"store": store.name, **read_json(store / MANIFEST)}
