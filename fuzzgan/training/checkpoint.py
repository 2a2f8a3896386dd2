"""Saving a training's state, and taking it up again. Only the first rank touches the file."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, Protocol
from zipfile import ZipFile

import torch

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_bytes

Curves = list[dict[str, float]]


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any], /) -> object: ...


State = Sequence[Stateful]


def save(compute: Compute, done: int, curves: Curves, state: State) -> None:
    if compute.checkpoint and compute.writes:
        # Not straight to the file: PyTorch would report a full disk as an internal error.
        torch.save((done, curves, [part.state_dict() for part in state]), content := BytesIO())
        write_bytes(compute.checkpoint, content.getvalue())


def _read(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except FileNotFoundError:  # Not asked first: another experiment may remove it at any time.
        return None
    try:
        if ZipFile(BytesIO(content)).testzip():  # PyTorch writes checksums, and never reads them.
            raise ValueError("wrong checksum")
        return torch.load(BytesIO(content), map_location="cpu", weights_only=True)
    except Exception as error:  # Unpickling may raise anything.
        raise FuzzGANError(f"{path} is damaged. Delete it to train from the start.") from error


def resume(compute: Compute, state: State) -> tuple[int, Curves]:
    """The number of steps already done, and their curves."""
    found = [_read(compute.checkpoint) if compute.writes and compute.checkpoint else None]
    if compute.ranks > 1:
        torch.distributed.broadcast_object_list(found, src=0)
    if found[0] is None:
        return 0, []
    done, curves, saved = found[0]
    for part, values in zip(state, saved, strict=True):
        part.load_state_dict(values)
    return done, curves
