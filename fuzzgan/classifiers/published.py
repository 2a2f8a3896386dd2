"""What a model's file or library says of its input and its classes."""

from dataclasses import dataclass
from fractions import Fraction

from torch import nn

from fuzzgan.classifiers.settings import ChannelOrder

ATTRIBUTE = "_fuzzgan_published"


@dataclass(frozen=True)
class Cropping:
    """An image is scaled as `Framing`'s `mode` says, and the input is this `share` of each side."""

    mode: str
    share: float | Fraction
    interpolation: str


@dataclass(frozen=True)
class Published:
    """What is None is not said. One that `takes_pixels` gets bytes, and normalises them itself."""

    size: tuple[int, int] | None = None
    is_fixed: bool = False
    channels: int | None = None
    mean: list[float] | None = None
    std: list[float] | None = None
    channel_order: ChannelOrder | None = None
    cropping: Cropping | None = None
    takes_pixels: bool = False
    architecture: str | None = None
    classes: list[str] | None = None
    is_pretrained: bool = False


def publish[M: nn.Module](model: M, facts: Published) -> M:
    vars(model)[ATTRIBUTE] = facts
    return model


def published(model: nn.Module) -> Published:
    facts: Published = vars(model).get(ATTRIBUTE, Published())
    return facts
