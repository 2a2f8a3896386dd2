"""One image file or array, as the pixels that a person sees in it."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from fuzzgan.core.settings import Count, Section

EXTENSIONS = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".ppm", ".pgm", ".pbm"),
)
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
# A larger JPEG is scaled down in decoding, which is faster and moves pixels by a level or so.
MAX_EXACT_PIXELS = 4_000_000
# After a JPEG has been scaled down in decoding.
MAX_PIXELS = 50_000_000
# A damaged TIFF or EXIF tag may hold a value of any type.
DECODING_ERRORS = (
    *(OSError, ValueError, EOFError, SyntaxError, TypeError, OverflowError),
    *(struct.error, Image.DecompressionBombError),
)
# The value of a white pixel, for values of a type that is not uint8.
White = Callable[[np.dtype[Any]], float]


Interpolation = Literal["nearest", "bilinear", "bicubic", "box", "hamming", "lanczos"]


class Framing(Section):
    """An image is scaled to a height and width, and the model's input is cut from its centre.

    To `cover` or fit `within` them, it keeps its proportions. What is then missing is `fill`.
    """

    mode: Literal["stretch", "cover", "within"]
    scaled: tuple[Count, Count]
    interpolation: Interpolation = "bilinear"
    fill: tuple[int, ...] = (0,)


def is_deep(image: Image.Image) -> bool:
    """Whether its values are not bytes."""
    return image.mode.startswith(("I", "F"))


def _to_bytes(values: NDArray[Any], white_of: White) -> NDArray[np.uint8]:
    if values.dtype == np.uint8:
        return values
    scaled = values.astype(np.float32) * (255 / white_of(values.dtype))
    return np.asarray(scaled.clip(0, 255).round(), np.uint8)


def _plain(image: Image.Image, white_of: White) -> Image.Image:
    """As 8-bit grey or RGB. Pillow's own conversion would clip 16 bits, and ignore alpha."""
    if is_deep(image):
        return Image.fromarray(_to_bytes(np.asarray(image), white_of))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


@contextmanager
def undecoded(file: Path | bytes, side: int | None = None) -> Iterator[Image.Image]:
    """Given the `side` that will be needed, a large JPEG may come smaller."""
    with Image.open(BytesIO(file) if isinstance(file, bytes) else file, formats=FORMATS) as image:
        if side and image.width * image.height > MAX_EXACT_PIXELS:
            image.draft(None, (4 * side, 4 * side))
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
        yield image


def open_picture(
    raw: Path | bytes | NDArray[Any], white_of: White, side: int | None = None
) -> Image.Image:
    """Upright."""
    if isinstance(raw, np.ndarray):
        values = _to_bytes(raw[..., 0] if raw.shape[2:] == (1,) else raw, white_of)
        return _plain(Image.fromarray(values), white_of)
    with undecoded(raw, side) as image:
        return _plain(ImageOps.exif_transpose(image), white_of)


def _scaled_size(image: Image.Image, framing: Framing) -> tuple[int, int]:
    """Width and height, rounded as torchvision does it for a square, and timm otherwise."""
    height, width = framing.scaled
    if framing.mode == "stretch":
        return width, height
    if framing.mode == "cover" and height == width:
        across, down = (int(width * side / min(image.size)) for side in image.size)
    else:
        choose = min if framing.mode == "cover" else max
        ratio = choose(image.width / width, image.height / height)
        across, down = (max(1, round(side / ratio)) for side in image.size)
    if across * down > MAX_PIXELS:
        raise ValueError("it is too long and thin to crop")
    return across, down


def _margin(have: int, want: int) -> int:
    return round((have - want) / 2) if have >= want else -((want - have) // 2)


def planes(image: Image.Image, shape: tuple[int, int, int], framing: Framing) -> NDArray[np.uint8]:
    """(C, H, W), as torchvision's Resize and CenterCrop give it."""
    channels, height, width = shape
    image = image.convert("L" if channels == 1 else "RGB")
    if image.size != (size := _scaled_size(image, framing)):
        image = image.resize(size, Image.Resampling[framing.interpolation.upper()])
    if image.size != (width, height):
        canvas = Image.new(image.mode, (width, height), (3 * framing.fill)[:channels])
        canvas.paste(image, (-_margin(image.width, width), -_margin(image.height, height)))
        image = canvas
    return np.asarray(image).reshape(height, width, channels).transpose(2, 0, 1)
