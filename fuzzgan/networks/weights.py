"""Networks as safetensors files that say how to rebuild them."""

import hashlib
import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_bytes


def build[M: nn.Module](kind: type[M], compute: Compute, **arguments: Any) -> M:
    """A network with seeded random weights, which remembers its arguments for `save_network`."""
    with compute.stream(kind.__name__).seeded():
        network = kind(**arguments)
    network.__dict__["arguments"] = arguments
    return compute.place(network)


def serialise(network: nn.Module, metadata: dict[str, str] | None = None) -> bytes:
    """Each tensor is copied, because safetensors refuses tied weights."""
    tensors = {
        name: value.cpu().dequantize()
        if value.is_quantized
        else value.cpu().clone(memory_format=torch.contiguous_format)
        for name, value in network.state_dict().items()
        if isinstance(value, torch.Tensor)
    }
    return save(tensors, metadata)


def fingerprint(network: nn.Module) -> str:
    """SHA-256 of the weights, the same on any device."""
    return hashlib.sha256(serialise(network)).hexdigest()


def with_recipe(network: nn.Module) -> bytes:
    # One key only: safetensors writes several in no fixed order.
    recipe = json.dumps({"kind": type(network).__name__, "arguments": network.arguments})
    return serialise(network, {"recipe": recipe})


def save_network(network: nn.Module, path: Path) -> None:
    write_bytes(path, with_recipe(network))


def load_network[M: nn.Module](
    kinds: type[M] | tuple[type[M], ...], path: Path, compute: Compute
) -> M:
    """A frozen network of one of these kinds, in evaluation mode, whatever device saved it."""
    by_name = {kind.__name__: kind for kind in (kinds if isinstance(kinds, tuple) else [kinds])}
    try:
        with safe_open(path, "pt") as file:
            recipe = json.loads(file.metadata()["recipe"])
        network = build(by_name[recipe["kind"]], compute, **recipe["arguments"])
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FuzzGANError(f"Cannot load a {' or '.join(by_name)} from {path}: {error}") from error
    return network.eval().requires_grad_(False)
