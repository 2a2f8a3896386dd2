"""A user's images, decoded once into files that are then mapped into memory."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from fuzzgan.compute import batch_size_for
from fuzzgan.data.images import Dataset, Images, Shape
from fuzzgan.data.mapped import open_store
from fuzzgan.data.near_copies import near_copies
from fuzzgan.data.pictures import planes
from fuzzgan.data.selection import Selection
from fuzzgan.data.settings import Framing
from fuzzgan.data.splits import SPLITS, Splits
from fuzzgan.data.store import LABELS, PIXELS
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import (
    atomic_folder,
    exclusively,
    read_json,
    remove_scratch,
    require_space,
    write_json,
    writing,
)

# Raise it whenever decoding gives other pixels.
STORE_VERSION = 2
NAMES, MANIFEST = "names.json", "manifest.json"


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


def _write(folder: Path, images: Selection, shape: Shape, framing: Framing) -> bool:
    """Says whether all of them are grey."""
    grey, decoded = True, _decoded(images, shape, framing)
    with (folder / PIXELS).open("wb") as file:
        for place, image in tqdm(decoded, "decode", len(images), mininterval=1):
            file.seek(place * prod(shape))
            file.write(image.tobytes())
            grey = grey and (shape[0] == 1 or bool((image == image[0]).all()))
    (folder / LABELS).write_bytes(images.labels.tobytes())
    return grey


def _keep(folder: Path, images: Selection, rows: NDArray[Any], shape: Shape) -> None:
    """Closes the gaps in place, because the store may be larger than memory."""
    with (folder / PIXELS).open("rb+") as file:
        for new in np.flatnonzero(rows != np.arange(len(rows))).tolist():
            file.seek(int(rows[new]) * prod(shape))
            image = file.read(prod(shape))
            file.seek(new * prod(shape))
            file.write(image)
        file.truncate(len(rows) * prod(shape))
    (folder / LABELS).write_bytes(images[rows].labels.tobytes())
    write_json(folder / NAMES, images[rows].names)


def _fill(folder: Path, splits: Splits, shape: Shape, framing: Framing) -> dict[str, Any]:
    require_space(folder, len(images := splits.joined) * prod(shape), "Decoding the images")
    grey = _write(folder, images, shape, framing)
    copies = near_copies(splits, open_store(folder, len(images), shape))
    kept = splits.without(copies).require_enough()
    _keep(folder, images, np.delete(np.arange(len(images)), list(copies)), shape)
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


def _stretches(manifest: dict[str, Any]) -> dict[str, slice]:
    ends = np.cumsum([0, *(manifest["images"][split] for split in SPLITS)]).tolist()
    return {split: slice(*ends[number : number + 2]) for number, split in enumerate(SPLITS)}


def load_images(folder: Path, manifest: dict[str, Any]) -> Dataset:
    """Grey images have one channel, whatever the model takes, so that no edit colours them."""
    store, count = folder / manifest["store"], sum(manifest["images"].values())
    try:
        images = open_store(store, count, tuple(manifest["shape"]))
    except (OSError, ValueError) as error:
        raise FuzzGANError(
            f"The decoded images in {store} are missing or damaged. Delete {folder}, and give "
            "the run's command again."
        ) from error
    if manifest["grey"]:
        images = Images(images.pixels[:, :1], images.labels)
    return Dataset(manifest["classes"], *(images[part] for part in _stretches(manifest).values()))


def image_names(folder: Path, manifest: dict[str, Any], split: str) -> list[str]:
    return list(read_json(folder / manifest["store"] / NAMES)[_stretches(manifest)[split]])
