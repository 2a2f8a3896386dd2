"""A dry run: which modules a model calls, in what order, and what each gives."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.white_box import first_tensor

WEIGHTED = (nn.Linear, nn.modules.conv._ConvNd)


def _version(tensor: Tensor) -> int:
    return 0 if tensor.is_inference() else tensor._version


@dataclass(frozen=True)
class Call:
    """`number` counts this module's earlier calls. `value` is a copy of `output` as it was then.

    `nodes` are where autograd meets it.
    """

    name: str
    module: nn.Module
    number: int
    input: Any
    output: Tensor
    value: Tensor
    version: int
    nodes: tuple[Any, ...]

    @property
    def overwritten(self) -> bool:
        return _version(self.output) != self.version


def rounding_of(calls: list[Call]) -> float:
    """The relative error to allow for. A model may compute in half precision under autocast."""
    return 4 * max((torch.finfo(call.value.dtype).eps for call in calls), default=0)


def feeding(calls: list[Call], result: Tensor) -> list[Call]:
    """The calls that `result` has a gradient through."""
    reached, waiting = set(), [result.grad_fn]
    while waiting:
        if (node := waiting.pop()) is not None and node not in reached:
            reached.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return [call for call in calls if not reached.isdisjoint(call.nodes)]


def trace(model: nn.Module, run: Callable[[], Any]) -> tuple[list[Call], Any]:
    """The calls that give a tensor of floats, as they end, and what `run` gives."""
    calls: list[Call] = []
    counts = Counter[str]()

    def record(name: str, module: nn.Module, inputs: Any, result: Any) -> None:
        output = first_tensor(result)
        if isinstance(output, Tensor) and output.is_floating_point():
            given, value = first_tensor(inputs), output.detach().clone()
            # A view that is later changed in place is reached only through its base.
            nodes = output.grad_fn, getattr(output._base, "grad_fn", None)
            facts = given, output, value, _version(output), nodes
            calls.append(Call(name, module, counts[name], *facts))
        counts[name] += 1

    with ExitStack() as hooks:
        for name, module in model.named_modules():
            if name and not isinstance(module, torch.jit.ScriptModule):
                hooks.enter_context(module.register_forward_hook(partial(record, name)))
        return calls, run()
