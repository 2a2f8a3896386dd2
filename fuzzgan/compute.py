"""Devices, precision, seeds and batching."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from fuzzgan.errors import FuzzGANError

# Small enough for a CPU's caches; larger batches are slower there.
INFERENCE_BATCH = 250

M = TypeVar("M", bound=nn.Module)


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise FuzzGANError(
            f"device is {name}, but PyTorch sees {torch.cuda.device_count()} CUDA devices. "
            "Set device to auto or cpu."
        )
    return device


def has_native_bfloat16(device: torch.device) -> bool:
    """Elsewhere a CPU emulates bfloat16, which is slower than float32."""
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@dataclass(frozen=True)
class Compute:
    """Where a job runs, which random stream it draws from, and where it may save its progress."""

    device: torch.device
    seed: int
    bfloat16: bool = False
    checkpoint: Path | None = None

    def stream(self, name: object) -> "Compute":
        """The same, with a seed that is independent of every other name's."""
        digest = hashlib.sha256(f"{self.seed}/{name}".encode()).digest()
        return replace(self, seed=int.from_bytes(digest[:7]))

    def part(self, name: str) -> "Compute":
        """For one of several trainings in a job: the same seed, and a checkpoint of its own."""
        return replace(
            self, checkpoint=self.checkpoint and self.checkpoint.with_suffix(f".{name}.pt")
        )

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """Seed PyTorch for the block, then give the caller's random state back."""
        gpus = [self.device] if self.device.type == "cuda" else []
        with torch.random.fork_rng(gpus):
            torch.default_generator.manual_seed(self.seed)
            for gpu in gpus:
                with torch.cuda.device(gpu):
                    torch.cuda.manual_seed(self.seed)
            yield

    def autocast(self) -> torch.autocast:
        """For network passes in training. Verdicts are never taken under it."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16)

    def place(self, network: M) -> M:
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


def in_batches(function: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
    """Apply `function` to slices of the inputs, and join the results on the CPU."""
    slices = zip(*(tensor.split(INFERENCE_BATCH) for tensor in inputs), strict=True)
    return torch.cat([function(*batch).detach().cpu() for batch in slices])
