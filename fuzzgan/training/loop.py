"""The one training loop, for every device: progress, curves, and resuming to the same result."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from tqdm import tqdm

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves, State, resume, save
from fuzzgan.training.descent import Descent
from fuzzgan.training.graphs import GraphedStep, Step

CHECKPOINT_SECONDS = 15.0
# A state that takes longer than this to write is saved less often, in proportion.
QUICK_SAVE_SECONDS = 0.2
CURVE_POINTS = 100
# The state is checked and saved only between stretches.
MAX_STRETCH = 1000


@dataclass(frozen=True)
class Schedule:
    """All that depends on a step's number. The step never sees that, so a graph can replay it.

    `pace` is a factor on the learning rates, and `phase` tells the step which work to do.
    """

    batches: Batches
    steps: int
    pace: Callable[[int], float] = lambda _: 1
    phase: Callable[[int], int] = lambda _: 0
    after_epoch: Callable[[], dict[str, Tensor]] | None = None


@torch.enable_grad()
def train(name: str, step: Step, schedule: Schedule, state: State, compute: Compute) -> Curves:
    """Run the schedule, and return what `step` reports, averaged over stretches and ranks.

    `state` must hold all that `step` changes. Each step is seeded by its number and rank, so no
    random state is saved. The caller removes the checkpoint once it has stored the result.
    """
    steps, epoch = schedule.steps, schedule.batches.per_epoch
    done, curves = resume(compute, state)
    stretch = min(math.ceil(steps / CURVE_POINTS), MAX_STRETCH)
    if schedule.after_epoch:
        stretch = min(stretch, epoch)
    descents = [part for part in state if isinstance(part, Descent)]
    step = GraphedStep(step) if compute.graphs else step
    reported: dict[str, list[Tensor]] = defaultdict(list)
    save_at = time.monotonic() + CHECKPOINT_SECONDS
    shown = {"total": steps, "initial": done, "disable": not compute.writes}
    for number in tqdm(range(done, steps), name, mininterval=1, **shown):  # type: ignore[call-overload]
        for descent in descents:
            descent.set_pace(schedule.pace(number))
        with compute.stream(f"{number}/{compute.rank}" if compute.rank else number).seeded():
            values = step(*schedule.batches[number], schedule.phase(number))
        if schedule.after_epoch and (number + 1) % epoch == 0:
            _take_first_ranks_buffers(state, compute)
            values |= schedule.after_epoch()
        for key, value in values.items():
            reported[key].append(value.detach().float())
        if compute.device.type == "cpu" and compute.ranks == 1:  # Elsewhere, it would mean a wait.
            _require_finite({k: v[-1].item() for k, v in reported.items()}, name, number, compute)
        if (number + 1) % stretch and number + 1 < steps:
            continue
        means = _means(reported, compute)
        reported.clear()
        _require_finite(means, name, number, compute)
        curves.append({"step": number + 1, **means})
        if (now := time.monotonic()) >= save_at or number + 1 == steps:
            _require_finite({"weights": _largest_weight(descents)}, name, number, compute)
            save(compute, number + 1, curves, state)
            slowness = max(1, (time.monotonic() - now) / QUICK_SAVE_SECONDS)
            save_at = time.monotonic() + CHECKPOINT_SECONDS * slowness
    _take_first_ranks_buffers(state, compute)
    return curves


def _require_finite(values: dict[str, float], name: str, number: int, compute: Compute) -> None:
    if broken := [key for key, value in values.items() if not math.isfinite(value)]:
        path = compute.checkpoint
        raise FuzzGANError(
            f"Training {name} diverged: {', '.join(broken)} not finite by step {number + 1}. "
            "Lower its learning rate or its loss weights."
            + (f" Its last good state is in {path}." if path and path.exists() else "")
        )


def _largest_weight(descents: list[Descent]) -> float:
    """A step may spoil the weights after its own loss was taken."""
    weights = [weight for descent in descents for weight in descent.parameters if weight.numel()]
    return nn.utils.get_total_norm(weights, math.inf).item()


def _means(reported: dict[str, list[Tensor]], compute: Compute) -> dict[str, float]:
    """It waits for the device, and for the other ranks."""
    means = torch.stack([torch.stack(v).mean().to(compute.device) for v in reported.values()])
    if compute.ranks > 1:
        torch.distributed.all_reduce(means)
    return dict(zip(reported, (means / compute.ranks).tolist(), strict=True))


def _take_first_ranks_buffers(state: State, compute: Compute) -> None:
    """Each rank's batch normalisation has kept statistics of its own share."""
    for network in state if compute.ranks > 1 else ():
        for buffer in network.buffers() if isinstance(network, nn.Module) else ():
            torch.distributed.broadcast(buffer, src=0)
