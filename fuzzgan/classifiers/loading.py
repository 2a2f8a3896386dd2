"""Getting a private, frozen copy of a user's model."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.checkpoints import TORCHSCRIPT, is_torchscript
from fuzzgan.classifiers.formats.pipeline import from_pipeline
from fuzzgan.classifiers.formats.python import from_python
from fuzzgan.classifiers.formats.timm import from_timm
from fuzzgan.classifiers.settings import ModelSettings, Request
from fuzzgan.classifiers.state import load_state, read_state
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError, some, users_code
from fuzzgan.core.torch_state import restoring_settings

# Stands in settings for a model that was handed over as an object.
IN_MEMORY = "a Python object"

# Each gives None for a name of another format. They are asked in this order.
FORMATS: list[Callable[[Request], nn.Module | None]] = [from_timm, from_pipeline, from_python]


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


def _build(request: Request) -> nn.Module:
    if (spec := request.settings.model) == IN_MEMORY:
        raise FuzzGANError("This run's model was a Python object. Give the model again.")
    if (file := request.root / spec).is_file() and is_torchscript(file):
        raise FuzzGANError(f"{spec} {TORCHSCRIPT}")
    for build in FORMATS:
        if (model := build(request)) is not None:
            return model
    raise FuzzGANError(
        f"Cannot tell what the model {spec} is. Give file.py:name, package.module:name or "
        "timm:NAME, and a file of weights with --weights."
    )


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


def _plain_module(model: nn.Module) -> nn.Module:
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
        built = _build(Request(settings, root, weights, usual_key)) if given is None else given
        model = _copy(_plain_module(built))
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
