"""Which value is white, where pixels are not bytes. One image cannot tell, so all are read."""

from collections.abc import Iterator
from contextlib import suppress
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.pictures import DECODING_ERRORS, is_deep, undecoded
from fuzzgan.layouts.listing import Listing, Part

WHITES = (1, 255, 1023, 4095, 16383, 65535)
# Resampling in floats overshoots by up to this share.
SLACK = 0.03
# Floats that end above 1 and below this were probably normalised.
MIN_FLOAT_RANGE = 16


def _deep_images(part: Part) -> Iterator[tuple[str, NDArray[Any]]]:
    for name, raw in zip(part.names, part.read(range(len(part.names))), strict=True):
        if not isinstance(raw, np.ndarray):
            with suppress(*DECODING_ERRORS), undecoded(raw) as image:  # Decoding will name it.
                if is_deep(image):
                    yield name, np.asarray(image)
        elif raw.dtype != np.uint8:
            yield name, raw


def _refusal(name: str, low: float, high: float, white: float | None) -> FuzzGANError:
    return FuzzGANError(
        f"The pixels in {name} run from {low:.5g} to {high:.5g}. Save them as "
        f"{f'0 to {white:g}' if white else '0 to 1 or 0 to 255'}, and give the normalisation with "
        "--mean and --std. If black is 0, --set reading.white=VALUE says what white is."
    )


class Levels:
    """It reads nothing until an image needs it. `white` is the user's word, if they gave one."""

    def __init__(self, listing: Listing, white: float | None) -> None:
        self._listing, self._given, self._lock = listing, white, Lock()
        self._whites: dict[tuple[int, str], float] = {}

    def _survey(self) -> dict[tuple[int, str], float]:
        brightest: dict[tuple[int, str], tuple[float, float, str]] = {}
        for number, part in enumerate(self._listing.parts):
            for name, values in _deep_images(part):
                low, high, key = (
                    float(values.min()),
                    float(values.max()),
                    (number, values.dtype.name),
                )
                if (
                    not -SLACK * max(high, 1)
                    <= low
                    <= high
                    <= (self._given or WHITES[-1]) * (1 + SLACK)
                ):
                    raise _refusal(name, low, high, self._given)
                brightest[key] = max((high, low, name), brightest.get(key, (high, low, name)))
        whites = {}
        for key, (own, *_) in brightest.items():
            # A small split may hold no bright image. Only 0 to 1 is taken for a scale of its own.
            alike = (found for (_, kind), found in brightest.items() if kind == key[1])
            high, low, name = max(alike) if own > 1 + SLACK else brightest[key]
            if not self._given and "float" in key[1] and 1 + SLACK < high < MIN_FLOAT_RANGE:
                raise _refusal(name, low, high, None)
            whites[key] = self._given or next(w for w in WHITES if high <= w * (1 + SLACK))
        return whites

    def white(self, part: int, kind: np.dtype[Any]) -> float:
        with self._lock:
            self._whites = self._whites or self._survey()
        return self._whites[part, kind.name]

    @property
    def guessed(self) -> float | None:
        """A white that was met so far, and that another program might not take for one."""
        unusual = (white for white in self._whites.values() if white not in (1, 255, 65535))
        return None if self._given else next(unusual, None)
