"""What the API's functions take, and how it becomes settings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal

import torch

from fuzzgan.checking.conditions import Choice
from fuzzgan.classifiers.loading import IN_MEMORY, ModelObject
from fuzzgan.classifiers.settings import ChannelOrder
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import (
    Budget,
    General,
    changed,
    default_params,
    general_settings,
    split_changes,
    validate,
)
from fuzzgan.core.torch_state import restoring_settings
from fuzzgan.data.pictures import Interpolation

Place = str | PathLike[str]
Places = Place | Sequence[Place]
# Changes to params.yaml by dotted key, such as {"refereed.steps": 500, "seed": 1}.
Settings = Mapping[str, Any] | None


@dataclass(frozen=True)
class Model:
    """A classifier and the input that it takes. FuzzGAN works on a copy, and never changes it.

    `source` is a module, a function of uint8 images, or what --model takes. `mean` and `std`
    apply to pixels in [0, 1]. `size` is a side, or a height and a width. `layers` are names of
    modules, or patterns such as "layer4.*". `resize` may be the size before a centre crop, as
    torchvision's Resize takes it. `output` names one of several heads, and `weights_key` one of
    several sets of weights in a checkpoint.
    """

    source: ModelObject | Place
    weights: Place | None = None
    mean: float | Sequence[float] | None = None
    std: float | Sequence[float] | None = None
    size: int | Sequence[int] | None = None
    resize: Literal["stretch", "crop"] | int | Sequence[int] | None = None
    layers: Sequence[str] | None = None
    interpolation: Interpolation | None = None
    channel_order: ChannelOrder | None = None
    output: str | int | None = None
    weights_key: str | None = None


AnyModel = Model | ModelObject | Place
# As for --conditions, or a fuzzgan.Condition, or a function of an image and a strength up to 1.
Conditions = Choice | Sequence[Choice]


def listed(conditions: Conditions) -> list[Choice]:
    each = (
        [conditions]
        if isinstance(conditions, str) or not isinstance(conditions, Iterable)
        else conditions
    )
    return [
        p for c in each for p in (filter(str.strip, c.split(",")) if isinstance(c, str) else [c])
    ]


def entry_point[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """It leaves PyTorch's settings as it found them, and names a lack of memory."""

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        try:
            with restoring_settings():
                return function(*arguments, **options)
        except (MemoryError, RuntimeError) as error:
            lacks_memory = isinstance(error, MemoryError | torch.OutOfMemoryError)
            if not lacks_memory and "can't allocate memory" not in str(error):
                raise
            raise FuzzGANError(
                f"Out of memory: {error!s:.200}\nLower any count or size that you have raised."
            ) from error

    return call


def described(model: AnyModel) -> tuple[dict[str, Any], ModelObject | None]:
    fields = dict(vars(model if isinstance(model, Model) else Model(model)))
    source, weights = fields.pop("source"), fields["weights"]
    if not callable(source) and not isinstance(source, str | PathLike):
        raise FuzzGANError(
            f"The model should be an nn.Module, a function or a name, not {type(source).__name__}."
        )
    fields |= {"weights": weights and fspath(weights)}
    if isinstance(source, str | PathLike):
        return fields | {"model": fspath(source)}, None
    return fields | {"model": IN_MEMORY}, source


def with_minutes(settings: Settings, minutes: float | None) -> dict[str, Any]:
    return {**(settings or {}), **({} if minutes is None else {"conditions.minutes": minutes})}


def general_and_rest(budget: Budget | None, settings: Settings) -> tuple[General, dict[str, Any]]:
    """And the changes that are not general ones."""
    changes, rest = split_changes(dict(settings or {}), General)
    changes |= {"budget": budget} if budget else {}
    general = validate(General, changed(general_settings(default_params()).model_dump(), changes))
    if general.distributed.ranks > 1:
        raise FuzzGANError(
            "For several processes, start a search by conditions with torchrun, or list the "
            "subject under own in the pipeline."
        )
    return general, rest


def paths(places: Places) -> list[Path]:
    return [Path(places)] if isinstance(places, str | PathLike) else list(map(Path, places or ()))


def only(changes: dict[str, Any], *sections: str) -> dict[str, Any]:
    if others := [key for key in changes if key.partition(".")[0] not in sections]:
        raise FuzzGANError(f"{others[0]} cannot be set here. What can: {', '.join(sections)}.")
    return changes
