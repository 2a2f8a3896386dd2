"""Getting a private, frozen copy of a user's model."""

import hashlib
import importlib
import importlib.util
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.errors import FuzzGANError, some
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import load_network
from fuzzgan.target.checkpoints import TORCHSCRIPT, is_torchscript
from fuzzgan.target.settings import ModelSettings
from fuzzgan.target.state import load_state, read_state
from fuzzgan.torch_state import restoring_settings

# Stands in settings for a model that was handed over as an object.
IN_MEMORY = "a Python object"
_NEIGHBOURS: list[str] = []
_CPU = Compute(torch.device("cpu"), seed=0)
QUANTISED = (
    "The model is quantised: it gives no gradients, and its answer for an image may depend on "
    "its batch. Give the float model that it was made from."
)


@dataclass(frozen=True)
class Loaded:
    """`weights_key` is the set that was taken, where the checkpoint has several."""

    model: nn.Module
    weights_key: str | None
    notes: list[str]


def is_quantised(model: nn.Module) -> bool:
    homes = (type(part).__module__ for part in (*model.modules(), *model.parameters()))
    return any(re.search(r"\.quantized\b|^torchao\.|quanto\.", home) for home in homes)


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """It may raise anything, or call exit as it parses our command line."""
    try:
        yield
    except FuzzGANError:
        raise
    except (Exception, SystemExit) as error:
        raise FuzzGANError(f"{doing} failed with {type(error).__name__}: {error!s:.500}") from error


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Two versions of a model may each have a file of one name. Neither may get the other's."""
    for name in _NEIGHBOURS:
        sys.modules.pop(name, None)
    _NEIGHBOURS.clear()
    # It stays on the path, for what the model imports as it runs.
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    known = set(sys.modules)
    try:
        yield
    finally:
        for name in sys.modules.keys() - known:
            file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
            if file.startswith(str(folder / name.partition(".")[0])):
                _NEIGHBOURS.append(name)


def _import(place: str, path: Path) -> Any:
    if not place.endswith(".py"):
        return importlib.import_module(place)
    if not path.is_file():
        raise FuzzGANError(f"There is no file {path}.")
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Not through the loader: its cache misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _from_timm(
    name: str, settings: ModelSettings, weights: Path | None, usual_key: str | None
) -> nn.Module:
    """The weights say how many classes and channels it has."""
    import timm  # It takes seconds.

    described, options = timm.get_pretrained_cfg(name), dict[str, Any]()
    if described is None:
        raise FuzzGANError(f"timm has no model called {name}.")
    if described.fixed_input_size and settings.size:
        options["img_size"] = settings.size
    if weights:
        with torch.device("meta"):
            outline = timm.create_model(name, **options)
        state = read_state(weights, outline, settings.weights_key, usual_key).state
        for option, layers, axis in (
            ("num_classes", described.classifier, 0),
            ("in_chans", described.first_conv, 1),
        ):
            layer = layers[0] if isinstance(layers, tuple) else layers
            if f"{layer}.weight" in state:
                options[option] = state[f"{layer}.weight"].shape[axis]
    model: nn.Module = timm.create_model(name, pretrained=not weights, **options)
    return model


def _build(settings: ModelSettings, root: Path, weights: Path | None, usual_key: str | None) -> Any:
    spec = settings.model
    place, _, name = spec.rpartition(":")
    if spec.startswith("timm:"):
        return _from_timm(spec.removeprefix("timm:"), settings, weights, usual_key)
    if spec == IN_MEMORY:
        raise FuzzGANError("This run's model was a Python object. Give the model again.")
    if (file := root / spec).is_file() and is_torchscript(file):
        raise FuzzGANError(f"{spec} {TORCHSCRIPT}")
    if spec.endswith(".safetensors"):
        if not file.is_file():
            raise FuzzGANError(f"The model {file} does not exist.")
        try:
            return load_network(TARGET_KINDS, file, _CPU)
        except FuzzGANError:
            place = ""
    if not place or not name:
        raise FuzzGANError(
            f"Cannot tell what the model {spec} is. Give file.py:name, package.module:name or "
            "timm:NAME, and a file of weights with --weights."
        )
    path = (root / Path(place).expanduser()).resolve()
    with _importing_from(path.parent if place.endswith(".py") else root.resolve()):
        named = reduce(getattr, name.split("."), _import(place, path))
        return named if isinstance(named, nn.Module) else named()


def _copy(model: nn.Module) -> nn.Module:
    """Tensors that are part of a graph, as weight normalisation leaves them, refuse deepcopy."""
    kept = (value for module in model.modules() for value in vars(module).values())
    detached = {id(t): t.detach().clone() for t in kept if isinstance(t, Tensor) and not t.is_leaf}
    return deepcopy(model, detached)


def _move(model: nn.Module, device: torch.device) -> None:
    """`to` misses the tensors that a module keeps as plain attributes."""
    for module in model.to(device).float().modules():
        plain = {k: v.to(device) for k, v in vars(module).items() if isinstance(v, Tensor)}
        vars(module).update(plain)


def _plain_module(model: Any, spec: str) -> nn.Module:
    if not isinstance(model, nn.Module):
        raise FuzzGANError(f"{spec} gives a {type(model).__name__}, not an nn.Module.")
    if isinstance(model, torch.jit.ScriptModule):
        raise FuzzGANError(f"The model {TORCHSCRIPT}")
    inner: nn.Module = getattr(model, "_orig_mod", model)  # From torch.compile.
    if isinstance(inner, nn.DataParallel | nn.parallel.DistributedDataParallel):
        inner = inner.module
    return inner


def load_model(
    settings: ModelSettings,
    root: Path,
    given: nn.Module | None,
    device: torch.device,
    usual_key: str | None = None,
) -> Loaded:
    """In float32 and evaluation mode. Relative paths start at `root`."""
    weights = root / Path(settings.weights).expanduser() if settings.weights else None
    if settings.weights_key and not weights:
        raise FuzzGANError("--weights-key chooses within --weights, which is missing.")
    key, notes = None, []
    # As it is imported, a script may turn gradients off or TF32 on for good.
    with (
        users_code(f"Loading the model {settings.model}"),
        Compute(device, seed=0).seeded(),
        torch.enable_grad(),
        restoring_settings(),
    ):
        built = _build(settings, root, weights, usual_key) if given is None else given
        model = _copy(_plain_module(built, settings.model))
        _move(model, device)
        if weights:
            if is_quantised(model):
                raise FuzzGANError(QUANTISED)
            found = read_state(weights, model, settings.weights_key, usual_key)
            load_state(model, found.state, weights)
            if found.others:
                key = found.key
                notes.append(
                    f"The weights are those under {key!r} in {weights.name}. It also holds "
                    f"{some(found.others)}: choose with --weights-key."
                )
        model.eval()
        return Loaded(model.requires_grad_(False), key, notes)
