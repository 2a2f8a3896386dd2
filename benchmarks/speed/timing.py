"""Interleaved repeats, medians, and a process for each job so that its peak memory is its own."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from statistics import median

REPEATS = 5
# A contestant that has had this long gets no further turn.
MAX_SECONDS = 30


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(contestants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Seconds. They take turns, so that a slow spell of the machine falls on all alike."""
    taken: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(REPEATS):
        for name, work in contestants.items():
            if sum(taken[name]) < MAX_SECONDS:
                taken[name].append(seconds_of(work))
    return {name: median(seconds) for name, seconds in taken.items()}


def _with_peak[T](job: Callable[[], T]) -> tuple[T, str]:
    result, peak = job(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, f"{peak / (1e9 if sys.platform == 'darwin' else 1e9 / 1024):.2f} GB"


def apart[T](job: Callable[[], T]) -> tuple[T, str]:
    """The job's result, and the peak memory of the new process that ran it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_with_peak, job).result()


def shown(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 100 else f"{seconds:.3g} s"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.0f}×"
