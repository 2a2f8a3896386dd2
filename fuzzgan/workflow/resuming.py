"""Naming saved state by all that decides it, so that it serves no other run."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch

from fuzzgan.compute import Compute
from fuzzgan.data.settings import SplitSettings
from fuzzgan.workflow.inputs import compute_for
from fuzzgan.workflow.stage import Stage

PACKAGE = Path(__file__).parent.parent
ONLY_PRESENTS = ("cli", "report", "web")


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


def resumable(stage: Stage, *inputs: object) -> Compute:
    """`inputs` are the stage's settings and the paths of its input files."""
    compute = compute_for(stage)
    split = stage.result("inspect") if stage.is_own else stage.settings("split", SplitSettings)
    # A job that is queued again may get another GPU and other cores, and must still resume.
    threads = torch.get_num_threads() if compute.device.type == "cpu" else None
    machine = (compute.bfloat16, compute.graphs, compute.ranks, threads, torch.__version__)
    key = digest_of(
        *inputs, stage.manifest, split, compute.seed, machine, code_digest(), stage.script
    )
    stage.checkpoint = stage.shared / ".resume" / f"{stage.name}-{key[:20]}.pt"
    return replace(compute, checkpoint=stage.checkpoint)
