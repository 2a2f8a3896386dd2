"""A user's weights, read without running any code that a file holds."""

import pickle
import zipfile
from argparse import Namespace
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from fuzzgan.errors import FuzzGANError, some

State = dict[str, Tensor]
TORCHSCRIPT = (
    "is TorchScript, whose layers cannot be watched. Give the Python code that builds the model, "
    "and its weights from torch.save(model.state_dict(), ...)."
)
# Where a checkpoint holds several sets of weights, these are the model's own.
USUAL_KEYS = ("state_dict", "model_state_dict", "model", "model_state", "net")
# Plain data that training scripts often save beside the weights.
HARMLESS: list[Any] = [
    *(Namespace, Path, type(Path()), defaultdict, list, dict, int, float, np.dtype, np.ndarray),
    *(type(np.dtype(kind)) for kind in ("f4", "f8", "i4", "i8", "u4", "?")),
    *(
        (maker, f"numpy.{core}.multiarray.{maker.__name__}")
        for maker in (np.float64(0).__reduce__()[0], np.empty(0).__reduce__()[0])
        for core in ("core", "_core")  # Before and since NumPy 2.
        if callable(maker)
    ),
]


def is_torchscript(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(name.endswith("/constants.pkl") for name in archive.namelist())


def _read(path: Path) -> Any:
    if is_torchscript(path):
        raise FuzzGANError(f"{path} {TORCHSCRIPT}")
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        with torch.serialization.safe_globals(HARMLESS):
            return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise FuzzGANError(
            f"{path} is not plain weights, and loading it could run code. "
            "Save it again with torch.save(model.state_dict(), ...)."
        ) from error
    except (OSError, EOFError, RuntimeError, LookupError, ValueError, SafetensorError) as error:
        raise FuzzGANError(f"Cannot read the weights {path}: {error}") from error


def _states(content: Any, key: str = "") -> Iterator[tuple[str, State]]:
    if isinstance(content, Mapping):
        tensors = {k: v for k, v in content.items() if isinstance(k, str) and torch.is_tensor(v)}
        if tensors:
            yield key, tensors
        for inner, value in content.items():
            yield from _states(value, str(inner))
    elif isinstance(content, list | tuple):
        for number, value in enumerate(content):
            yield from _states(value, f"{key}[{number}]")


def read_state(path: Path, model: nn.Module) -> State:
    """The part of a checkpoint that has `model`'s names, without any prefix such as "module."."""
    wanted = list(model.state_dict())
    found: dict[str, State] = {}
    for key, saved in _states(_read(path)):
        state = {name.replace("_orig_mod.", ""): value for name, value in saved.items()}
        first = wanted[0] if wanted else ""
        prefixes = {n.removesuffix(first) for n in state if f".{n}".endswith(f".{first}")}
        for prefix in sorted(prefixes or {""}):
            part = {n.removeprefix(prefix): v for n, v in state.items() if n.startswith(prefix)}
            found[f"{key}.{prefix}".strip(".")] = part
    if not found:
        raise FuzzGANError(f"{path} holds no state dict.")
    shared = {place: len(state.keys() & wanted) for place, state in found.items()}
    best = [place for place in found if shared[place] == max(shared.values())]
    usual = [p for p in best if all(word in (*USUAL_KEYS, "module") for word in p.split("."))]
    if len(usual or best) > 1 and shared[best[0]]:
        raise FuzzGANError(f"{path} holds several sets of weights: {some(best)}. Save one alone.")
    return found[(usual or best)[0]]


def load_state(model: nn.Module, state: State, path: Path) -> None:
    # Some modules ask for their version. Old files have no counters for batch normalisation.
    own = model.state_dict()
    counters = {name: own[name] for name in own if name.endswith(".num_batches_tracked")}
    versioned = OrderedDict(counters | state)
    vars(versioned).update(vars(own))
    try:
        outcome = model.load_state_dict(versioned, strict=False)
    except RuntimeError as error:
        reason = str(error).splitlines()[1].strip()
        raise FuzzGANError(f"The weights {path} do not fit the model: {reason}") from error
    # safetensors stores tied weights under one of their names.
    own = model.state_dict()
    loaded = {own[name].data_ptr() for name in state.keys() & own.keys()}
    missing = [name for name in outcome.missing_keys if own[name].data_ptr() not in loaded]
    if missing or outcome.unexpected_keys:
        raise FuzzGANError(
            f"The weights {path} do not fit the model. They lack: {some(missing, 4) or 'nothing'}. "
            f"The model lacks: {some(outcome.unexpected_keys, 4) or 'nothing'}."
        )
