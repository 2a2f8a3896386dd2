"""The one training loop: progress, curves, and resuming to the same result."""

import math
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from tqdm import tqdm

from fuzzgan.compute import Compute
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import atomic

CHECKPOINT_SECONDS = 15.0
CURVE_POINTS = 100

Curves = list[dict[str, float]]
State = Sequence[nn.Module | Optimizer]


def train(
    name: str,
    step: Callable[[int], dict[str, Tensor]],
    steps: int,
    state: State,
    compute: Compute,
    epoch: int | None = None,
) -> Curves:
    """Call `step` for each step number, and return what it reports, averaged over stretches.

    `state` must hold all that `step` changes. Each step is seeded by its number, so no random
    state is saved. The caller removes the checkpoint once it has stored the result. No stretch is
    longer than `epoch` steps.
    """
    done, curves = _resume(compute.checkpoint, state)
    stretch = min(math.ceil(steps / CURVE_POINTS), epoch or steps)
    reported: dict[str, list[Tensor]] = defaultdict(list)
    saved_at = time.monotonic()
    for number in tqdm(range(done, steps), name, total=steps, initial=done, mininterval=1):
        with compute.stream(number).seeded():
            for key, value in step(number).items():
                reported[key].append(value.detach().float())
        if (number + 1) % stretch and number + 1 < steps:
            continue
        means = {key: torch.stack(values).mean().item() for key, values in reported.items()}
        reported.clear()
        if broken := [key for key, mean in means.items() if not math.isfinite(mean)]:
            raise FuzzGANError(
                f"Training {name} diverged: {', '.join(broken)} not finite by step {number + 1}. "
                "Lower its learning rate or its loss weights."
            )
        curves.append({"step": number + 1, **means})
        due = number + 1 == steps or time.monotonic() - saved_at >= CHECKPOINT_SECONDS
        if compute.checkpoint and due:
            with atomic(compute.checkpoint) as scratch:
                torch.save((number + 1, curves, [part.state_dict() for part in state]), scratch)
            saved_at = time.monotonic()
    return curves


def _resume(checkpoint: Path | None, state: State) -> tuple[int, Curves]:
    if checkpoint is None or not checkpoint.exists():
        return 0, []
    try:
        done, curves, saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (OSError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
        raise FuzzGANError(
            f"{checkpoint} is damaged. Delete it to train from the start."
        ) from error
    for part, values in zip(state, saved, strict=True):
        part.load_state_dict(values)
    return done, curves
