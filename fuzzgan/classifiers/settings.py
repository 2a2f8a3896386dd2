import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import torch
from pydantic import BeforeValidator, Field

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, Positive, Section
from fuzzgan.data.pictures import Interpolation

MAX_SIDE = 1024


def _listed(value: Any) -> Any:
    """One number, a list, or text such as "0.5,0.5,0.5" or "96x128"."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str):
        return [part for part in re.split(r"[\s,x×()\[\]]+", value) if part]
    return [value] if isinstance(value, int | float) else value


def _sides(value: Any) -> Any:
    sides = _listed(value)
    return 2 * list(sides) if isinstance(sides, list | tuple) and len(sides) == 1 else sides


def _resize(value: Any) -> Any:
    """As in torchvision, one number is the shorter side, and two are the height and width."""
    if not isinstance(sides := _listed(value), list | tuple) or len(sides) != 1:
        return sides
    return sides[0]


def _one_or_three(value: Any) -> Any:
    if not isinstance(values := _listed(value), list | tuple) or len(values) not in (1, 3):
        raise ValueError("give one value, or one for each of red, green and blue")
    return values


Mean = Annotated[list[float], BeforeValidator(_one_or_three)]
Std = Annotated[list[Positive], BeforeValidator(_one_or_three)]
Side = Annotated[Count, Field(le=MAX_SIDE)]
Size = Annotated[tuple[Side, Side], BeforeValidator(_sides)]
Scaled = Annotated[Count, Field(le=4 * MAX_SIDE)]
Resize = Annotated[
    Literal["stretch", "crop"] | Scaled | tuple[Scaled, Scaled], BeforeValidator(_resize)
]
ChannelOrder = Literal["rgb", "bgr"]
Name = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class ModelSettings(Section):
    """A user's classifier. What is None is worked out."""

    model: str
    weights: str | None = None
    mean: Mean | None = None
    std: Std | None = None
    size: Size | None = None
    resize: Resize | None = None
    layers: Annotated[list[str], Field(min_length=1)] | None = None
    interpolation: Interpolation | None = None
    channel_order: ChannelOrder | None = None
    output: Name | None = None
    weights_key: Name | None = None


@dataclass(frozen=True)
class Request:
    """A model to build. Paths start at `root`. `usual_key` is the set of weights of a suite."""

    settings: ModelSettings
    root: Path
    weights: Path | None
    usual_key: str | None
    device: torch.device

    def whole_file(self, suffix: str) -> Path | None:
        """The model, if it is named as a file of that kind, which holds its weights too."""
        if (file := self.root / Path(self.settings.model).expanduser()).suffix.lower() != suffix:
            return None
        if not file.is_file():
            raise FuzzGANError(f"The model {file} does not exist.")
        return file


class Preprocessing(Section):
    """How pixels in [0, 1] become a model's input. `mean` and `std` follow `channel_order`."""

    channels: Literal[1, 3]
    size: Size
    mean: Mean
    std: Std
    channel_order: ChannelOrder = "rgb"

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.channels, *self.size
