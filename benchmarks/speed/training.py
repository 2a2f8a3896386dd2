"""Each training's step, against the forward and backward passes in it."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.speed.subjects import copy_of, stage_of
from benchmarks.speed.timing import times
from fuzzgan.settings import changed
from fuzzgan.training import loop
from fuzzgan.workflow.judges import is_supplied
from fuzzgan.workflow.stage import Stage
from fuzzgan.workflow.train_judge import train_judge_step
from fuzzgan.workflow.train_refereed import train_refereed_step
from fuzzgan.workflow.train_target import train_target_step
from fuzzgan.workflow.warm_start import warm_start_step
from stages import train_paper

HEADER = ("Training", "A step", "Against its bare passes")
SECONDS = 5
MIN_STEPS = 5
# Of steps, each long enough to hold the work that only some steps do.
STRETCHES = 4


class _EnoughError(Exception):
    pass


def _timed(stage: Stage, step: Callable[[Stage], None]) -> list[str]:
    stopwatch, marks = Stopwatch(), list[tuple[float, float]]()

    def marking(numbers: range, *_: object, **__: object) -> Iterator[int]:
        for number in numbers:
            marks.append((time.perf_counter(), stopwatch.seconds))
            if len(marks) > MIN_STEPS and marks[-1][0] - marks[1][0] > SECONDS:
                raise _EnoughError
            yield number

    with (
        stopwatch.running(),
        patch.object(loop, "tqdm", marking),
        patch.object(loop, "save"),
        suppress(_EnoughError),
    ):
        step(stage)
    length = max(1, (len(marks) - 2) // STRETCHES)  # The first step sets things up.
    spans = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(marks[1::length])]
    whole = median(seconds for seconds, _ in spans)
    return [f"{1000 * whole / length:,.1f} ms", times(median(a / b for a, b in spans))]


def training(run: Path | None) -> list[list[str]]:
    with copy_of(stage_of(run)) as stage:
        judges = [name for name in ("referee", "auditor") if not is_supplied(stage, name)]
        steps: dict[str, Callable[[Stage], None]] = dict.fromkeys(judges, train_judge_step)
        steps["refereed"] = train_refereed_step
        if stage.sections:
            stage.sections = changed(stage.sections, {"warm_start.autoencoder_steps": 0})
            steps |= {
                "paper": train_paper.main,
                "warm start": warm_start_step,
                "target": train_target_step,
            }
        return [[name, *_timed(stage.at("bench", name), step)] for name, step in steps.items()]
