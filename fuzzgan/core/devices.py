"""Choosing a device and its speed-ups, and joining the other processes of a torchrun."""

import atexit
import os
import sys
from dataclasses import replace
from datetime import timedelta
from functools import cache
from typing import Any

import torch

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import General
from fuzzgan.core.torch_state import use_full_precision

LARGEST_KEPT_BLOCK = 31 << 20


@cache
def _say(message: str) -> None:
    """Once, however often the API is called."""
    print(message, file=sys.stderr)


def _trouble_with(device: torch.device) -> str | None:
    """PyTorch also counts GPUs that are too old or too new for its kernels, or are taken."""
    try:
        torch.ones(2, device=device).sum().item()
    except RuntimeError as error:
        return (
            f"PyTorch {torch.__version__} cannot use {device}: {str(error).strip().splitlines()[0]}"
        )
    return None


def choose_device(name: str, local_rank: int | None = None) -> torch.device:
    """Unless one is named, each process of a torchrun takes the GPU with its own number."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    count = torch.cuda.device_count()
    if name == "auto" and local_rank is None:
        for device in (torch.device("cuda", index) for index in range(count)):
            if not (trouble := _trouble_with(device)):
                return device
            _say(f"warning: {trouble}")
        return torch.device("cpu")
    device = torch.device("cuda", int(name.partition(":")[2] or local_rank or 0))
    if device.index >= count:
        remedy = "Lower distributed.processes." if local_rank else "Set device to auto or cpu."
        raise FuzzGANError(
            f"device is {name}, which needs {device}, but PyTorch sees {count} CUDA devices. "
            + remedy
        )
    if trouble := _trouble_with(device):
        raise FuzzGANError(f"{trouble}\nInstall a PyTorch that suits it, or set device to cpu.")
    return device


def set_up(general: General, local_rank: int | None = None) -> Compute:
    """It changes settings of the whole process, so the API calls it in `restoring_settings`."""
    device = choose_device(general.device, local_rank)
    _say(f"Running on {device}.")
    use_full_precision()
    # glibc gives large blocks back to the system, and pays for their pages again at every batch,
    # until it has seen one as large freed.
    torch.empty(LARGEST_KEPT_BLOCK, dtype=torch.uint8)
    if device.type != "cuda":
        # Without the instructions a CPU emulates bfloat16, which is slower than float32.
        native = torch.cpu._is_avx512_bf16_supported()
        return Compute(device, general.seed, general.cpu_bfloat16 and native)
    torch.cuda.set_device(device)
    cuda = general.cuda
    if cuda.mixed_precision and not torch.cuda.is_bf16_supported(including_emulation=False):
        raise FuzzGANError(f"{device} has no bfloat16. Set cuda.mixed_precision to false.")
    return Compute(
        device,
        general.seed,
        bfloat16=cuda.mixed_precision,
        data_on_device=cuda.data_on_device,
        graphs=cuda.graphs,
    )


def join_torchrun(general: General) -> Compute:
    """For a process that torchrun started: NCCL between GPUs, gloo between CPUs."""
    compute = set_up(general, int(os.environ["LOCAL_RANK"]))
    if not torch.distributed.is_initialized():
        torch.distributed.init_process_group("nccl" if compute.device.type == "cuda" else "gloo")
        atexit.register(torch.distributed.destroy_process_group)
    rank, ranks = torch.distributed.get_rank(), torch.distributed.get_world_size()
    return replace(compute, rank=rank, ranks=ranks)


@cache
def _messengers() -> Any:
    """On CPUs whatever the device. A process may wait as long as another's whole search takes."""
    return torch.distributed.new_group(backend="gloo", timeout=timedelta(days=30))


def gathered[T](value: T, compute: Compute) -> list[T]:
    """Every process's value, in order. Each waits for the others."""
    values = [value] * compute.ranks
    if compute.ranks > 1:
        torch.distributed.all_gather_object(values, value, _messengers())
    return values
