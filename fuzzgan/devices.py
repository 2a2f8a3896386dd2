"""Choosing a device and its speed-ups, and joining the other processes of a torchrun."""

import atexit
import os
from dataclasses import replace

import torch

from fuzzgan.compute import Compute
from fuzzgan.errors import FuzzGANError
from fuzzgan.settings import General

LARGEST_KEPT_BLOCK = 31 << 20


def choose_device(name: str, local_rank: int = 0) -> torch.device:
    """Unless one is named, each process of a node takes the GPU with its own number."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(name.partition(":")[2] or local_rank)
    if index >= (count := torch.cuda.device_count()):
        remedy = "Lower distributed.processes." if local_rank else "Set device to auto or cpu."
        raise FuzzGANError(
            f"device is {name}, which needs cuda:{index}, but PyTorch sees {count} CUDA devices. "
            + remedy
        )
    return torch.device("cuda", index)


def set_up(general: General, local_rank: int = 0) -> Compute:
    device = choose_device(general.device, local_rank)
    # glibc gives large blocks back to the system, and pays for their pages again at every batch,
    # until it has seen one as large freed.
    torch.empty(LARGEST_KEPT_BLOCK, dtype=torch.uint8)
    if device.type == "cpu":
        # Without the instructions a CPU emulates bfloat16, which is slower than float32.
        native = torch.cpu._is_avx512_bf16_supported()
        return Compute(device, general.seed, general.cpu_bfloat16 and native)
    torch.cuda.set_device(device)
    # Left on, TF32 would round verdicts to 10 bits.
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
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
    torch.distributed.init_process_group("nccl" if compute.device.type == "cuda" else "gloo")
    atexit.register(torch.distributed.destroy_process_group)
    rank, ranks = torch.distributed.get_rank(), torch.distributed.get_world_size()
    return replace(compute, rank=rank, ranks=ranks)
