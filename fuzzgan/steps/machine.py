"""Where a step computes, and the saved state from which it resumes."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import torch

from fuzzgan.core.compute import Compute
from fuzzgan.core.devices import join_torchrun, set_up
from fuzzgan.core.settings import General, under_torchrun
from fuzzgan.steps.job import File, Given, Job, Load, Out, Setting, Top, all_needs

PACKAGE = Path(__file__).parent.parent
ONLY_PRESENTS = ("cli", "report")
KEYS = ("seed", "device", "cpu_bfloat16", "cuda")


def digest_of(*parts: object) -> str:
    """A path stands for its file's contents."""
    key = hashlib.sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else ascii(part).encode()
        key.update(hashlib.sha256(content).digest())
    return key.hexdigest()


@cache
def code_digest() -> str:
    """Taken once: a later edit does not reach the code that is running."""
    return digest_of(
        *sorted(p for p in PACKAGE.rglob("*.py") if p.parent.name not in ONLY_PRESENTS)
    )


def local_weights(settings: Any, root: Path) -> Iterator[Path]:
    """The files of pretrained weights that settings name."""
    if isinstance(settings, dict):
        for value in settings.values():
            yield from local_weights(value, root)
    elif str(settings).endswith(".safetensors"):
        yield from filter(Path.is_file, [root / Path(settings).expanduser()])


def _set_up(general: Annotated[General, Given(lambda job: job.general, KEYS)]) -> Compute:
    return (join_torchrun if under_torchrun() else set_up)(general)


def _own_stream(job: Job) -> Compute:
    machine: Compute = job.get(Machine)
    return machine.stream(job.step.label)


def _inputs(job: Job) -> Iterator[object]:
    """All that the step says it reads."""
    for need in all_needs(job.step.work):
        if isinstance(need, Top):
            yield need.value(job)
        elif isinstance(need, Setting) and (section := need.value(job)):
            yield from (section, *local_weights(section.model_dump(), job.folders.root))
        elif isinstance(need, File) and not isinstance(need, Out) and (path := need.path(job)):
            yield from filter(Path.is_file, [path, *sorted(path.rglob("*"))])


def _resumable(job: Job) -> Compute:
    """Its state is named by all that decides it, so that it serves no other run."""
    compute = _own_stream(job)
    # A job that is queued again may get another GPU and other cores, and must still resume.
    threads = torch.get_num_threads() if compute.device.type == "cpu" else None
    machine = (compute.bfloat16, compute.graphs, compute.ranks, threads, torch.__version__)
    key = digest_of(*_inputs(job), compute.seed, machine, code_digest(), job.script)
    job.checkpoints.append(job.folders.shared / ".resume" / f"{job.step.label}-{key[:20]}.pt")
    return replace(compute, checkpoint=job.checkpoints[-1])


# With the general seed. The others draw from a random stream of the step's own.
Machine = Annotated[Compute, Load(_set_up)]
Computing = Annotated[Compute, Given(_own_stream, KEYS)]
Resuming = Annotated[Compute, Given(_resumable, KEYS)]
Training = Annotated[
    Compute, Given(_resumable, (*KEYS, "distributed.processes", "distributed.nodes"))
]
