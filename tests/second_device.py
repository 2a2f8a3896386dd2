"""A simulated cuda:0. Its tensors are marked CPU tensors, and mixing them fails as on a GPU."""

from contextlib import contextmanager, nullcontext

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU = torch.device("cuda", 0)
RECURRENT = ("lstm", "gru", "rnn_tanh", "rnn_relu")
MAY_MIX = ("copy_", "__set__", "_has_compatible_shallow_copy_type", "_parse_to", "__deepcopy__")


def tensors_in(*values):
    return [each for each in tree_leaves(values) if isinstance(each, Tensor)]


def on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "on_gpu", False)


def marked(result):
    for tensor in tensors_in(result):
        tensor.untyped_storage().on_gpu = True
    return result


def is_gpu(device):
    return isinstance(device, str | torch.device) and torch.device(device).type == "cuda"


def moved(tensor, *arguments, **options):
    given = [*arguments, options.pop("device", None)]
    places = [each for each in given if isinstance(each, str | torch.device | Tensor)]
    wanted = on_gpu(tensor)
    if places:
        wanted = on_gpu(places[0]) if isinstance(places[0], Tensor) else is_gpu(places[0])
    result = tensor.to(*("cpu" if is_gpu(each) else each for each in arguments), **options)
    result = result if wanted == on_gpu(tensor) else result.clone()
    return marked(result) if wanted else result


def refuse_backward(_):
    raise RuntimeError("cudnn RNN backward can only be called in training mode")


class SecondDevice(TorchFunctionMode):
    """`seen` has the names of the functions that ran on it."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_function__(self, function, _, arguments=(), options=None):
        name, options = function.__name__, dict(options or {})
        given = tensors_in(arguments, options)
        if name in ("to", "cpu", "cuda"):
            return moved(*arguments, **options) if name == "to" else moved(arguments[0], name)
        if name == "pin_memory" and not on_gpu(arguments[0]):
            return arguments[0]
        wanted = options.get("device")
        if (wanted and not is_gpu(wanted)) or not (wanted or any(map(on_gpu, given))):
            return function(*arguments, **options)
        if name == "__get__" and function.__self__.__name__ in ("device", "is_cpu"):
            return GPU if function.__self__.__name__ == "device" else False
        if name in ("numpy", "__array__") or options.get("generator"):
            raise TypeError(f"{name} needs the CPU")
        if name in ("__getitem__", "__setitem__") and on_gpu(arguments[0]):
            given = tensors_in(arguments[2:])  # An index may be on the CPU.
        if name not in MAY_MIX and not wanted and any(t.ndim and not on_gpu(t) for t in given):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")
        self.seen.add(name)
        result = function(*arguments, **options | ({"device": "cpu"} if wanted else {}))
        if name in RECURRENT and not arguments[6] and result[0].requires_grad:
            result[0].register_hook(refuse_backward)
        return result if name == "copy_" else marked(result)


@contextmanager
def second_device():
    answers = {
        "is_available": True,
        "device_count": 1,
        "is_current_stream_capturing": False,
        "get_rng_state": torch.zeros(1),
        "device": nullcontext(),
        **dict.fromkeys(("set_device", "set_rng_state", "manual_seed")),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, answer in answers.items():
            patch.setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
        patch.setattr(torch.accelerator, "current_accelerator", lambda *_, **__: None)
        with SecondDevice() as mode:
            yield mode
