"""Getting a private, frozen copy of a user's model."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.checkpoints import TORCHSCRIPT, is_torchscript
from fuzzgan.classifiers.formats.exported import from_export
from fuzzgan.classifiers.formats.hugging_face import from_hugging_face
from fuzzgan.classifiers.formats.onnx import from_onnx
from fuzzgan.classifiers.formats.pipeline import from_pipeline
from fuzzgan.classifiers.formats.python import from_object, from_python
from fuzzgan.classifiers.formats.timm import from_timm
from fuzzgan.classifiers.formats.torchvision import from_torchvision
from fuzzgan.classifiers.opaque import Opaque
from fuzzgan.classifiers.quantised import from_quantised, is_quantised
from fuzzgan.classifiers.settings import ModelSettings, Request
from fuzzgan.classifiers.state import load_state, read_state
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError, some, users_code
from fuzzgan.core.torch_state import restoring_settings

# Stands in settings for a model that was handed over as an object.
IN_MEMORY = "a Python object"

# Each gives None for a name of another format. They are asked in this order.
FORMATS: list[Callable[[Request], nn.Module | None]] = [
    from_timm,
    from_torchvision,
    from_hugging_face,
    from_onnx,
    from_export,
    from_pipeline,
    from_python,
]
# A module, a function that builds one, or a function that predicts.
ModelObject = Callable[..., Any]


@dataclass(frozen=True)
class Loaded:
    """`weights_key` is the set that was taken, where the checkpoint has several."""

    model: nn.Module
    weights_key: str | None
    notes: list[str]


def _build(request: Request) -> nn.Module:
    if (spec := request.settings.model) == IN_MEMORY:
        raise FuzzGANError("This run's model was a Python object. Give the model again.")
    if (file := request.root / spec).is_file() and is_torchscript(file):
        raise FuzzGANError(f"{spec} {TORCHSCRIPT}")
    for build in FORMATS:
        if (model := build(request)) is not None:
            return model
    raise FuzzGANError(
        f"Cannot tell what the model {spec} is. Give file.py:name, package.module:name, timm:NAME, "
        "torchvision:NAME, hf:NAME, or an .onnx or .pt2 file. Weights go with --weights."
    )


FROZEN = "fuzzgan_frozen"


def frozen_by_owner(network: nn.Module) -> list[nn.Parameter]:
    """What a user's code had frozen. A model that was frozen whole was only made ready to run."""
    model = getattr(network, "model", network)
    weights, names = dict(model.named_parameters()), vars(model).get(FROZEN, set())
    return [weights[name] for name in names & weights.keys()] if weights.keys() - names else []


def _copy(model: nn.Module) -> nn.Module:
    """Tensors that are part of a graph, as weight normalisation leaves them, refuse deepcopy."""
    kept = (value for module in model.modules() for value in vars(module).values())
    detached = {id(t): t.detach().clone() for t in kept if isinstance(t, Tensor) and not t.is_leaf}
    try:
        return deepcopy(model, dict(detached))
    except TypeError:  # It holds a runtime's session or a connection, which is then shared.
        plain = (
            v for m in model.modules() for k, v in vars(m).items() if k not in vars(nn.Module())
        )
        return deepcopy(model, {id(value): value for value in plain} | detached)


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


def _own_copy(built: nn.Module, weights: Path | None, device: torch.device) -> nn.Module:
    if isinstance(built, Opaque):
        if weights:
            raise FuzzGANError("This model brings its own weights, so leave out --weights.")
        return built.to(device)
    if is_quantised(model := _copy(_plain_module(built)).eval()):
        return from_quantised(model, weights).to(device)
    _move(model, device)
    return model


def load_model(
    settings: ModelSettings,
    root: Path,
    given: ModelObject | None,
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
        request = Request(settings, root, weights, usual_key, device)
        model = _own_copy(_build(request) if given is None else from_object(given), weights, device)
        if weights and not isinstance(model, Opaque):
            found = read_state(weights, model, settings.weights_key, usual_key)
            load_state(model, found.state, weights)
            if found.others:
                key = found.key
                notes.append(
                    f"The weights are those under {key!r} in {weights.name}. It also holds "
                    f"{some(found.others)}: choose with --weights-key."
                )
        frozen = {name for name, weight in model.named_parameters() if not weight.requires_grad}
        vars(model.eval())[FROZEN] = frozen
        return Loaded(model.requires_grad_(False), key, notes)
