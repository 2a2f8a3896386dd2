"""One of a user's images, as the pixels that a person sees in it."""

import struct
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

EXTENSIONS = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".ppm", ".pgm", ".pbm"),
)
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
# After a JPEG has been scaled down in decoding.
MAX_PIXELS = 50_000_000
# A damaged TIFF or EXIF tag may hold a value of any type.
DECODING_ERRORS = (
    *(OSError, ValueError, EOFError, SyntaxError, TypeError, OverflowError),
    *(struct.error, Image.DecompressionBombError),
)


def to_bytes(values: NDArray[Any], white: int) -> NDArray[np.uint8]:
    if values.dtype == np.uint8:
        return values
    return np.asarray((values.astype(np.float32) * (255 / white)).clip(0, 255).round(), np.uint8)


def _plain(image: Image.Image) -> Image.Image:
    """As 8-bit grey or RGB. Pillow's own conversion would clip 16 bits, and ignore alpha."""
    if image.mode.startswith(("I", "F")):
        values, white = np.asarray(image), 1 if image.mode == "F" else 65535
        if not 0 <= values.min() <= values.max() <= white:
            raise ValueError(f"its values should run from 0 to {white}")
        return Image.fromarray(to_bytes(values, white))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def open_picture(raw: Path | bytes | NDArray[Any], side: int | None = None) -> Image.Image:
    """Upright. Given the `side` that will be needed, a large JPEG may come smaller."""
    if isinstance(raw, np.ndarray):
        return _plain(Image.fromarray(raw[..., 0] if raw.shape[2:] == (1,) else raw))
    with Image.open(BytesIO(raw) if isinstance(raw, bytes) else raw, formats=FORMATS) as image:
        if side:
            image.draft(None, (2 * side, 2 * side))
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
        return _plain(ImageOps.exif_transpose(image))


def planes(image: Image.Image, shape: tuple[int, int, int], crop: bool) -> NDArray[np.uint8]:
    """(C, H, W), stretched as torchvision's Resize does it, or with `crop` cut from the centre."""
    channels, height, width = shape
    image = image.convert("L" if channels == 1 else "RGB")
    if image.size != (width, height):
        resize = ImageOps.fit if crop else Image.Image.resize
        image = resize(image, (width, height), Image.Resampling.BILINEAR)
    return np.asarray(image).reshape(height, width, channels).transpose(2, 0, 1)
