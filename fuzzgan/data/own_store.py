"""A user's images, decoded once into files that are then mapped into memory."""

import hashlib
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from fuzzgan.compute import batch_size_for
from fuzzgan.data.images import Dataset, Images, Shape
from fuzzgan.data.mapped import open_store
from fuzzgan.data.pictures import planes
from fuzzgan.data.selection import SPLITS, Selection
from fuzzgan.data.store import LABELS, PIXELS
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import exclusively, read_json, require_space, write_json, writing

# Raise it whenever decoding gives other pixels.
STORE_VERSION = 1
NAMES = "names.json"


def decode_all(images: Selection, shape: Shape, crop: bool) -> Images:
    """In memory, for a sample."""
    pixels = np.empty((len(images), *shape), np.uint8)
    for place, image in images.decode(partial(planes, shape=shape, crop=crop), max(shape)):
        pixels[place] = image
    return Images(torch.from_numpy(pixels), torch.from_numpy(images.labels.copy()))


def decode_in_blocks(images: Selection, shape: Shape, crop: bool) -> Iterator[Tensor]:
    """The pixels alone, in the order stored, a batch at a time."""
    decoded = images.decode(partial(planes, shape=shape, crop=crop), max(shape))
    while block := [image for _, image in islice(decoded, batch_size_for(shape))]:
        yield torch.from_numpy(np.stack(block))


def _write(folder: Path, images: Selection, shape: Shape, crop: bool) -> tuple[str, bool]:
    """A digest of the contents, and whether all of them are grey."""
    folder.mkdir()
    digest, grey = hashlib.sha256(ascii((shape, images.names)).encode()), True
    decoded = images.decode(partial(planes, shape=shape, crop=crop), max(shape))
    with (folder / PIXELS).open("wb") as file:
        for place, image in tqdm(decoded, "decode", len(images), mininterval=1):
            file.seek(place * prod(shape))
            file.write(content := image.tobytes())
            digest.update(content)
            grey = grey and (shape[0] == 1 or bool((image == image[0]).all()))
    (folder / LABELS).write_bytes(labels := images.labels.tobytes())
    write_json(folder / NAMES, images.names)
    digest.update(labels)
    return digest.hexdigest(), grey


def stamp_of(splits: dict[str, Selection], shape: Shape, crop: bool) -> str:
    """Changes with anything that could change the store, without reading an image."""
    train = splits["train"]
    chosen = [hashlib.sha256(split.rows.tobytes()).hexdigest() for split in splits.values()]
    recipe = (STORE_VERSION, train.listing.stamp(), train.classes, chosen, shape, crop)
    return hashlib.sha256(ascii(recipe).encode()).hexdigest()


def store_images(
    folder: Path, splits: dict[str, Selection], shape: Shape, crop: bool
) -> dict[str, Any]:
    """The store's manifest, which depends on the images alone, not on their dates or place."""
    known = folder / f"manifest-{stamp_of(splits, shape, crop)[:16]}.json"
    images = splits["train"] + splits["validation"] + splits["test"]
    with writing(folder), exclusively(folder):
        if known.exists() and (folder / (stored := read_json(known))["store"]).exists():
            return dict(stored)
        shutil.rmtree(scratch := folder / ".partial", ignore_errors=True)
        require_space(folder, len(images) * prod(shape), "Decoding the images")
        try:
            digest, grey = _write(scratch, images, shape, crop)
            if not (store := folder / f"store-{digest[:16]}").exists():
                scratch.rename(store)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        manifest = {
            "store": store.name,
            "classes": images.classes,
            "shape": list(shape),
            "grey": grey,
            "images": {name: len(split) for name, split in splits.items()},
        }
        write_json(known, manifest)
    return manifest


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
