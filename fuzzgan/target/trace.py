"""A dry run: which modules a model calls, in what order, and what each gives."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.target.model import first_tensor

WEIGHTED = (nn.Linear, nn.modules.conv._ConvNd)


def _version(tensor: Tensor) -> int:
    return 0 if tensor.is_inference() else tensor._version


@dataclass(frozen=True)
class Call:
    """`number` counts this module's earlier calls. `value` is a copy of `output` as it was then."""

    name: str
    module: nn.Module
    number: int
    input: Any
    output: Tensor
    value: Tensor
    version: int

    @property
    def overwritten(self) -> bool:
        return _version(self.output) != self.version


def trace(model: nn.Module, run: Callable[[], Any]) -> tuple[list[Call], Any]:
    """The calls that give a tensor of floats, as they end, and what `run` gives."""
    calls: list[Call] = []
    counts = Counter[str]()

    def record(name: str, module: nn.Module, inputs: Any, result: Any) -> None:
        output = first_tensor(result)
        if isinstance(output, Tensor) and output.is_floating_point():
            given, value = first_tensor(inputs), output.clone()
            calls.append(Call(name, module, counts[name], given, output, value, _version(output)))
        counts[name] += 1

    with ExitStack() as hooks, torch.no_grad():
        for name, module in model.named_modules():
            if name and not isinstance(module, torch.jit.ScriptModule):
                hooks.enter_context(module.register_forward_hook(partial(record, name)))
        return calls, run()
