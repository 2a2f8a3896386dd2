"""Precision, seeds and batching."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from math import prod
from pathlib import Path

import torch
from torch import Tensor, nn

# Small enough for a CPU's caches; larger batches are slower there.
INFERENCE_BATCH = 250
PIXELS_AT_ONCE = INFERENCE_BATCH * 64 * 64
MIN_BFLOAT16_PARAMETERS = 100_000


@dataclass(frozen=True)
class Compute:
    """Where a job runs, which random stream it draws from, and where it may save its progress."""

    device: torch.device
    seed: int
    bfloat16: bool = False
    checkpoint: Path | None = None
    data_on_device: bool = False
    graphs: bool = False
    rank: int = 0
    ranks: int = 1

    @property
    def writes(self) -> bool:
        return self.rank == 0

    def suited_to(self, network: nn.Module) -> "Compute":
        """The same, in float32 for a network so small that casting costs more than it saves."""
        size = sum(parameter.numel() for parameter in network.parameters())
        return replace(self, bfloat16=self.bfloat16 and size >= MIN_BFLOAT16_PARAMETERS)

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

    def place[M: nn.Module](self, network: M) -> M:
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


def device_of(network: nn.Module) -> torch.device:
    return next(chain(network.parameters(), network.buffers())).device


def batch_size_for(shape: Sequence[int]) -> int:
    """Fewer of large images, so that memory hardly depends on their size."""
    return max(1, min(INFERENCE_BATCH, PIXELS_AT_ONCE // prod(shape[-2:])))


def scoring_batch(shape: Sequence[int]) -> int:
    """For a pass with no gradients. A CPU scores 224-pixel photos fastest eight at a time."""
    size = batch_size_for(shape)
    return size if size >= 50 else max(1, 2 * size // 5)


def batches_of(pixels: Tensor) -> tuple[Tensor, ...]:
    return tuple(pixels.split(batch_size_for(pixels.shape[1:])))


def in_batches(function: Callable[..., Tensor], *inputs: Tensor, size: int = 0) -> Tensor:
    """Apply `function` to slices of the inputs, and join the results on the CPU.

    Without a `size`, the slices suit the first input.
    """
    size = size or batch_size_for(inputs[0].shape[2:])
    slices = zip(*(tensor.split(size) for tensor in inputs), strict=True)
    return torch.cat([function(*batch).detach().cpu() for batch in slices])
