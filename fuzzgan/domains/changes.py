"""What cameras and hands do to a Pillow image, each by a strength in its condition's unit."""

from functools import lru_cache
from io import BytesIO
from math import ceil, cos, radians, sin, tan
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance, ImageFilter

BICUBIC = Image.Resampling.BICUBIC
# A stop of light moves encoded pixels by 2 ** (1 / 2.2).
DISPLAY_GAMMA = 2.2
Padding = Literal["reflect", "edge"]


def _padded(image: Image.Image, margin: int, padding: Padding) -> Image.Image:
    values = np.asarray(image)
    return Image.fromarray(
        np.pad(values, [(margin,) * 2] * 2 + [(0, 0)] * (values.ndim - 2), padding)
    )


def _linear(image: Image.Image, matrix: tuple[float, ...], padding: Padding) -> Image.Image:
    """`matrix` says, about the centre, where each pixel is read from. No black corner appears."""
    (a, b, c, d), x, y = matrix, image.width / 2, image.height / 2
    overhang = max(abs(a) * x + abs(b) * y - x, abs(c) * x + abs(d) * y - y, 0)
    margin = ceil(overhang) + 2
    terms = a, b, margin + x - a * x - b * y, c, d, margin + y - c * x - d * y
    padded = _padded(image, margin, padding)
    return padded.transform(image.size, Image.Transform.AFFINE, terms, BICUBIC)


def turn(image: Image.Image, degrees: float, padding: Padding) -> Image.Image:
    """Clockwise."""
    along, across = cos(radians(degrees)), sin(radians(degrees))
    return _linear(image, (along, across, -across, along), padding)


def slant(image: Image.Image, degrees: float) -> Image.Image:
    return _linear(image, (1, tan(radians(degrees)), 0, 1), "edge")


def enlarge(image: Image.Image, percent: float, padding: Padding) -> Image.Image:
    if (share := 1 / (1 + percent / 100)) > 1:
        return _linear(image, (share, 0, 0, share), padding)
    x, y = (side * (1 - share) / 2 for side in image.size)
    return image.resize(image.size, BICUBIC, (x, y, image.width - x, image.height - y))


def slide(image: Image.Image, percent: float, up: bool, padding: Padding) -> Image.Image:
    """To the right or `up`, by whole pixels, so that nothing blurs."""
    margin = abs(step := round(percent / 100 * image.size[up]))
    left, top = (margin, margin + step) if up else (margin - step, margin)
    return _padded(image, margin, padding).crop((left, top, left + image.width, top + image.height))


def _scaled(image: Image.Image, *gains: float) -> Image.Image:
    table = np.outer(gains, np.arange(256)).round().clip(0, 255)
    return image.point(table.astype(int).ravel().tolist())


def expose(image: Image.Image, stops: float) -> Image.Image:
    return _scaled(image, *[2 ** (stops / DISPLAY_GAMMA)] * len(image.mode))


def warm(image: Image.Image, percent: float) -> Image.Image:
    return image if image.mode == "L" else _scaled(image, 1 + percent / 100, 1, 1 - percent / 100)


def contrast(image: Image.Image, percent: float) -> Image.Image:
    return ImageEnhance.Contrast(image).enhance(1 + percent / 100)


def saturate(image: Image.Image, percent: float) -> Image.Image:
    return ImageEnhance.Color(image).enhance(1 + percent / 100)


def shade(image: Image.Image, percent: float) -> Image.Image:
    """A soft shadow over the right half, or if negative the left."""
    across = np.linspace(-1, 1, image.width) * np.sign(percent)
    depth = np.uint8(255 * abs(percent) / 100 / (1 + np.exp(-6 * across)))
    mask = Image.fromarray(np.tile(depth, (image.height, 1)))
    return Image.composite(Image.new(image.mode, image.size), image, mask)


def defocus(image: Image.Image, sigma: float) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(sigma))


def shake(image: Image.Image, length: float) -> Image.Image:
    """The camera moves across by `length` pixels, so a point becomes a streak of one more."""
    return image.filter(ImageFilter.BoxBlur((length / 2, 0)))


@lru_cache(4)
def _grain(shape: tuple[int, ...]) -> NDArray[np.float32]:
    """NumPy keeps RandomState's numbers the same in every release, as a cause needs."""
    return np.random.RandomState(0).standard_normal(shape).astype(np.float32)


def add_noise(image: Image.Image, percent: float) -> Image.Image:
    values = np.asarray(image)
    noisy = values + np.float32(2.55 * percent) * _grain(values.shape)
    return Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8))


def resample(image: Image.Image, percent: float) -> Image.Image:
    across, down = (max(1, round(side * percent / 100)) for side in image.size)
    return image.resize((across, down), BICUBIC).resize(image.size, BICUBIC)


def compress(image: Image.Image, quality: float) -> Image.Image:
    image.save(file := BytesIO(), "JPEG", quality=round(quality))
    return Image.open(file).convert(image.mode)


def thicken(image: Image.Image, pixels: float) -> Image.Image:
    """Each outline moves out by `pixels`. Most of a drawing's rim is paper."""
    values = np.asarray(image.convert("L"))
    is_dark = np.median(np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])) < 128
    kind = ImageFilter.MaxFilter if is_dark == (pixels > 0) else ImageFilter.MinFilter
    for _ in range(int(abs(pixels))):
        image = image.filter(kind(3))
    return Image.blend(image, image.filter(kind(3)), abs(pixels) % 1)
