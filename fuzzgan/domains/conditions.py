"""Named changes with a strength in a known unit, and causes: a few of them, as text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from PIL import Image

from fuzzgan.core.errors import FuzzGANError, users_code

# A strength is one of this many even steps up to its bound.
LEVELS = 4
NAME = r"[^\W\d][\w-]*"
Bound = float | tuple[float, float]


@dataclass(frozen=True)
class Condition:
    """`change` takes a Pillow image and a strength, and gives an image or array of the same size.

    It must give the same pixels every time. Strengths run from `neutral` to `bound`, or to both
    ends of a (lowest, highest) pair. `titles` name the ends in a sentence, the lower first. No
    bound may lie beyond the `limits`.
    """

    name: str
    change: Callable[[Image.Image, float], Any]
    bound: Bound = 1
    unit: str = ""
    neutral: float = 0
    titles: tuple[str, ...] = ()
    limits: tuple[float, float] = (-inf, inf)

    def __post_init__(self) -> None:
        if not re.fullmatch(NAME, self.name) or ";" in self.unit:
            raise FuzzGANError(
                f"A condition's name should be one word, and its unit free of ';': {self.name!r}."
            )

    def within(self, bound: Bound) -> "Condition":
        """One number bounds both ends of a condition that has two."""
        if len(self.titles) == 2 and not isinstance(bound, tuple):
            bound = -abs(bound), abs(bound)
        ends, (low, high) = bound if isinstance(bound, tuple) else [bound], self.limits
        if not all(low <= end <= high for end in ends if end):
            raise FuzzGANError(
                f"The bound of {self.name} should be from {low:g} to {high:g} {self.unit}".rstrip()
                + "."
            )
        return replace(self, bound=bound)

    def moves(self) -> list["Move"]:
        ends = dict.fromkeys(self.bound if isinstance(self.bound, tuple | list) else [self.bound])
        return [Move(self, end) for end in ends if end not in (0, self.neutral)]

    def apply(self, image: Image.Image, strength: float) -> Image.Image:
        with users_code(f"The condition {self.name}, at {strength:g},"):
            changed = self.change(image, strength)
            result = changed if isinstance(changed, Image.Image) else Image.fromarray(changed)
        if (result.size, result.mode) != (image.size, image.mode):
            raise FuzzGANError(
                f"The condition {self.name} turns a {image.size} {image.mode} image into a "
                f"{result.size} {result.mode} one. It must keep the size, and give 8-bit pixels."
            )
        return result


@dataclass(frozen=True)
class Move:
    """A condition, towards one `end`."""

    condition: Condition
    end: float

    @property
    def title(self) -> str:
        titles, is_up = self.condition.titles, self.end > self.condition.neutral
        if titles:
            return titles[-is_up]
        return self.condition.name + ("" if is_up else " (negative)")

    def strength(self, level: float) -> float:
        """Rounded, so that its text is exact."""
        neutral = self.condition.neutral
        return float(f"{neutral + (self.end - neutral) * level / LEVELS:.4g}")

    def text(self, level: float) -> str:
        unit = self.condition.unit
        unit = unit if unit in ("", "%") else f" {unit}"
        return f"{self.condition.name} {self.strength(level):g}{unit}"


def apply_cause(image: Image.Image, cause: str, conditions: Sequence[Condition]) -> Image.Image:
    """A cause is such as "exposure -0.5 stops; shake 4 px". Its parts apply in that order."""
    known = {condition.name: condition for condition in conditions}
    for part in cause.split(";"):
        found = re.match(rf"\s*({NAME}) ([-+]?[\d.]+(e[-+]?\d+)?)", part)
        if not found or found[1] not in known:
            raise FuzzGANError(
                f"{part.strip()!r} is no condition and strength. There are: {', '.join(known)}"
            )
        image = known[found[1]].apply(image.copy(), float(found[2]))
    return image
