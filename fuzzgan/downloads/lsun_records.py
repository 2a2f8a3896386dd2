"""Encoded records to square pixels. Worker processes import this, so it needs no PyTorch."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from fuzzgan.data.lmdbs import values
from fuzzgan.data.pictures import DECODING_ERRORS, MAX_PIXELS


def decode(content: bytes, side: int) -> bytes | None:
    """The central square as RGB planes, or None if this is no whole JPEG or WebP image."""
    try:
        with Image.open(BytesIO(content), formats=("JPEG", "WEBP")) as image:
            if image.width * image.height > MAX_PIXELS:
                return None
            # JPEG can skip detail while it decodes. Twice the side leaves room to antialias.
            image.draft("RGB", (2 * side, 2 * side))
            square = ImageOps.fit(image.convert("RGB"), (side, side), Image.Resampling.BICUBIC)
    except DECODING_ERRORS:
        return None
    return b"".join(plane.tobytes() for plane in square.split())


@dataclass(frozen=True)
class Decoded:
    pixels: bytes
    labels: list[int]
    skipped: list[tuple[int, bytes]]


def decode_in_turn(folders: list[Path], keys: list[list[bytes]], side: int) -> Decoded:
    """One lmdb for each label. They take turns, so that any stretch holds every class."""
    records = sorted(
        (turn, label, key, content)
        for label, (folder, wanted) in enumerate(zip(folders, keys, strict=True))
        for turn, (key, content) in enumerate(zip(wanted, values(folder, wanted), strict=True))
    )
    images, labels, skipped = [], [], []
    for _, label, key, content in records:
        if image := decode(content, side):
            images.append(image)
            labels.append(label)
        else:
            skipped.append((label, key))
    return Decoded(b"".join(images), labels, skipped)
