"""Saving a training's state, and taking it up again. Only the first rank touches the file."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from fuzzgan.compute import Compute
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import atomic
from fuzzgan.training.steps import Descent

Curves = list[dict[str, float]]
State = Sequence[nn.Module | Descent]


def save(compute: Compute, done: int, curves: Curves, state: State) -> None:
    if compute.checkpoint and compute.writes:
        with atomic(compute.checkpoint) as scratch:
            torch.save((done, curves, [part.state_dict() for part in state]), scratch)


def _read(path: Path) -> Any:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except (OSError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
        raise FuzzGANError(f"{path} is damaged. Delete it to train from the start.") from error


def resume(compute: Compute, state: State) -> tuple[int, Curves]:
    """The number of steps already done, and their curves."""
    path = compute.checkpoint
    found = [_read(path) if compute.writes and path and path.exists() else None]
    if compute.ranks > 1:
        torch.distributed.broadcast_object_list(found, src=0)
    if found[0] is None:
        return 0, []
    done, curves, saved = found[0]
    for part, values in zip(state, saved, strict=True):
        part.load_state_dict(values)
    return done, curves
