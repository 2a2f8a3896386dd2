"""Which conditions a run tries, and how far: the domain's, the user's choice, and their own."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fuzzgan.classifiers.formats.python import python_object
from fuzzgan.core.errors import FuzzGANError, some, users_code
from fuzzgan.core.torch_state import restoring_settings
from fuzzgan.data.images import to_picture
from fuzzgan.domains.conditions import Bound, Condition, Move
from fuzzgan.domains.ink import INK
from fuzzgan.domains.photos import PHOTOS
from fuzzgan.searches.conditions.search import SearchSettings

DOMAINS = {"drawings": INK, "photos": PHOTOS}
# A name, "name=bound", "name=low:high", "file.py:function", or the thing itself.
Choice = str | Condition | Callable[..., Any]


class ConditionSettings(SearchSettings):
    """`own` are the user's: "file.py:name", or the name of an object that was handed over."""

    bounds: dict[str, Bound | None]
    only: list[str] | None
    own: list[str]


def _as_condition(thing: Any, name: str) -> Condition:
    if isinstance(thing, Condition):
        return thing
    if not callable(thing):
        raise FuzzGANError(f"The condition {name} is no function and no fuzzgan.Condition.")
    return Condition(getattr(thing, "__name__", ""), thing)


def read_choices(choices: Sequence[Choice]) -> tuple[dict[str, Any], list[Condition]]:
    """Changes to the settings, and the conditions that came as objects.

    Bare names choose those alone, with the user's own and any whose bound is given.
    """
    objects = [_as_condition(each, repr(each)) for each in choices if not isinstance(each, str)]
    bare, own, bounds = [], [each.name for each in objects], {}
    for text in (each.strip() for each in choices if isinstance(each, str)):
        name, equals, bound = map(str.strip, text.partition("="))
        if equals:
            ends = [end.strip().removesuffix("%") for end in bound.replace("off", "0").split(":")]
            bounds[f"conditions.bounds.{name.lower()}"] = ends if len(ends) > 1 else ends[0]
        elif ":" in text:
            own.append(text)
        else:
            bare.append(text.lower())
    bounded = [key.rpartition(".")[2] for key in bounds]
    chosen = {"conditions.only": bare and bare + bounded, "conditions.own": own}
    return bounds | {key: value for key, value in chosen.items() if value}, objects


def _users(name: str, root: Path, objects: Sequence[Condition]) -> Condition:
    if ":" in name:
        with users_code(f"Loading the condition {name}"), torch.enable_grad(), restoring_settings():
            return _as_condition(python_object(name, root), name)
    if found := [each for each in objects if each.name == name]:
        return found[0]
    raise FuzzGANError(f"This run's condition {name} was a Python object. Give it again.")


def moves_for(
    recipe: str, settings: ConditionSettings, root: Path, objects: Sequence[Condition]
) -> list[Move]:
    """The user's own conditions act first, as what happens in front of the camera does."""
    own = [_users(name, root, objects) for name in settings.own]
    known = {each.name.lower(): each for each in own}
    if len(known) < len(own):
        raise FuzzGANError(f"Two of your conditions have one name: {some(e.name for e in own)}.")
    usual = {each.name: each for each in DOMAINS[recipe].conditions}
    if taken := known.keys() & usual.keys():
        raise FuzzGANError(f"There already is a condition {min(taken)}. Give yours another name.")
    if unknown := [n for n in (*settings.bounds, *(settings.only or ())) if n not in known | usual]:
        raise FuzzGANError(
            f"There is no condition {unknown[0]} for {recipe}. There are: {some(known | usual, 30)}"
        )
    known |= {name: each for name, each in usual.items() if name in (settings.only or usual)}
    moves = []
    for name, condition in known.items():
        is_bounded = name in settings.bounds
        moves += (condition.within(settings.bounds[name] or 0) if is_bounded else condition).moves()
    if not moves:
        raise FuzzGANError("Every condition is turned off, so there is nothing to try.")
    return moves


def tried_on(moves: Sequence[Move], pixels: Tensor) -> str:
    """A digest of what each does to an image. It refuses one that is random."""
    picture, digest = to_picture(pixels), hashlib.sha256()
    for move in moves:
        once, again = (move.condition.apply(picture.copy(), move.end).tobytes() for _ in range(2))
        if once != again:
            raise FuzzGANError(
                f"The condition {move.condition.name} gives other pixels each time, so its tests "
                "could not be made again. Seed its random numbers inside it."
            )
        digest.update(once)
    return digest.hexdigest()


def scaled_bounds(recipe: str, bounds: dict[str, Any], scale: float) -> dict[str, Any]:
    """Those in pixels, for images of `scale` times the usual side."""
    names = (each.name for each in DOMAINS[recipe].conditions if each.unit == "px")
    return {name: np.round(scale * np.array(bounds.get(name) or 0), 1).tolist() for name in names}
