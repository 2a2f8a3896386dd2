"""The settings that PyTorch keeps for a whole process: ours while we work, then the caller's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, reduce
from typing import Any

import torch

# Under torch.backends, each before those that inherit from it.
_BACKENDS = (
    *("", "cudnn", "mkldnn", "cuda.matmul", "cudnn.conv", "cudnn.rnn"),
    *("mkldnn.matmul", "mkldnn.conv", "mkldnn.rnn"),
)
# How to read a setting, and how to write it.
Switch = tuple[Callable[[], Any], Callable[[Any], object]]


def _attribute(backend: str, name: str) -> Switch:
    owner = reduce(getattr, filter(None, backend.split(".")), torch.backends)
    return partial(getattr, owner, name), partial(setattr, owner, name)


def _current_gpu() -> int:
    """Asking PyTorch would start CUDA."""
    return torch.cuda.current_device() if torch.cuda.is_initialized() else 0


def _settings() -> list[Switch]:
    """The older switches come first, because setting one also sets newer ones."""
    return [
        (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
        _attribute("cudnn", "allow_tf32"),
        *(_attribute(backend, "fp32_precision") for backend in _BACKENDS),
        (_current_gpu, torch.cuda.set_device),
    ]


def use_full_precision() -> None:
    """TF32 would round verdicts to 10 bits, and a CPU's bfloat16 products to 7."""
    torch.set_float32_matmul_precision("highest")
    torch.backends.cudnn.allow_tf32 = False
    for backend in _BACKENDS:
        read, write = _attribute(backend, "fp32_precision")
        if read() not in ("none", "ieee"):
            write("ieee")


def _value(read: Callable[[], Any]) -> Any:
    with suppress(RuntimeError):  # An older switch has none once a newer one disagrees with it.
        return read()


@contextmanager
def restoring_settings() -> Iterator[None]:
    saved = [(read, write, _value(read)) for read, write in _settings()]
    try:
        yield
    finally:
        for read, write, value in saved:
            if value is not None and _value(read) != value:
                write(value)
