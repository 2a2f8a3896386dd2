"""Describing a network as it was built, for Table II."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from torch import nn
from torch.nn.utils.parametrize import is_parametrized, type_before_parametrizations

from fuzzgan.networks.blocks import Residual


def _is_leaf(module: nn.Module) -> bool:
    return not list(module.children()) and not isinstance(module, nn.ModuleList)


def _layer_names(module: nn.Module) -> Iterator[str]:
    if hasattr(module, "label"):
        yield str(module.label)
    elif isinstance(module, Residual) or is_parametrized(module) or _is_leaf(module):
        yield type_before_parametrizations(module).__name__
    else:
        for child in module.children():
            yield from _layer_names(child)


def _runs(names: list[str]) -> Iterator[str]:
    """Writes A, B, A, B as (A + B) × 2."""
    while names:
        options = []
        for size in (1, 2, 3, 4):
            blocks = [names[start : start + size] for start in range(0, len(names), size)]
            repeats = len(list(next(groupby(blocks))[1]))
            options.append((repeats, -size))
        repeats, negative_size = max(options)
        block = names[:-negative_size]
        text = block[0] if len(block) == 1 else f"({' + '.join(block)})"
        yield f"{text} × {repeats}" if repeats > 1 else text
        names = names[len(block) * repeats :]


def describe(*modules: nn.Module) -> dict[str, Any]:
    return {
        "layers": ", ".join(_runs([name for module in modules for name in _layer_names(module)])),
        "parameters": sum(p.numel() for module in modules for p in module.parameters()),
    }
