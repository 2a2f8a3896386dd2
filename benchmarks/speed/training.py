"""Each training's step, against the forward and backward passes in it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.speed.subjects import copy_of, job_of
from benchmarks.speed.timing import times
from fuzzgan.steps.inputs import Inspected, supplied
from fuzzgan.steps.job import Job, Step
from fuzzgan.steps.order import SEARCHING
from fuzzgan.training import loop
from stages.dvc_yaml import FOR_BUILT_IN
from stages.runner import trains

HEADER = ("Training", "A step", "Against its bare passes")
SECONDS = 5
MIN_STEPS = 5
# Of steps, each long enough to hold the work that only some steps do.
STRETCHES = 4


class _EnoughError(Exception):
    pass


def _timed(job: Job, step: Step) -> list[str]:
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
        job.perform(step)
    length = max(1, (len(marks) - 2) // STRETCHES)  # The first step sets things up.
    spans = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(marks[1::length])]
    whole = median(seconds for seconds, _ in spans)
    return [f"{1000 * whole / length:,.1f} ms", times(median(a / b for a, b in spans))]


def training(run: Path | None) -> list[list[str]]:
    with copy_of(job_of(run)) as job:
        job = replace(job, changes={"warm_start.autoencoder_steps": 0})
        steps = [s for s in (SEARCHING if run else FOR_BUILT_IN) if trains(s.work)]
        return [
            [step.label, *_timed(job, step)]
            for step in steps
            if step.name not in ("retrain", "warm_start" if run else "")
            and not supplied(job.get(Inspected), step.variant)
        ]
