"""How the work on a suite grows with its size."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import fuzzgan
from benchmarks.speed.subjects import copy_of, job_of
from benchmarks.speed.timing import medians, seconds_of, shown, times
from fuzzgan.coverage.tracker import FuzzSettings
from fuzzgan.oracle.distances import NearDuplicates
from fuzzgan.paper.method import EveryError
from fuzzgan.steps.fuzz import TheFuzzer
from fuzzgan.steps.job import Job, Setting, Step
from fuzzgan.steps.order import REPORTING
from fuzzgan.steps.searches import TheEdit
from fuzzgan.suites.suite import load_suite


def _work(job: Job, tests: int) -> tuple[float, int, dict[str, Callable[[], object]]]:
    """The seconds that it took to draw so many errors, how many are distinct, and what is timed."""
    fuzzer, suite, found = job.get(TheFuzzer), job.folders.suite, []
    limits = Setting("fuzz", FuzzSettings).value(job).of_size(tests, 20 * tests)
    search, oracle = job.get(TheEdit).search(fuzzer.criterion), EveryError(fuzzer.referee)
    with fuzzer.compute.seeded():
        drawing = seconds_of(lambda: found.append(fuzzer.find(search, oracle, limits)))
    points, radius = fuzzer.referee.points(found[0].tests.pixels), fuzzer.radii.distinct
    health = load_suite(job_of(None).folders.suite).summary["auditor"]

    def save() -> None:
        shutil.rmtree(suite, ignore_errors=True)
        fuzzer.save(suite, search, found[0], found[0].tests, health)

    def perform(step: Step) -> None:
        replace(job, loaded={}).perform(step)

    model, junit = job.folders.work / "weights/target.safetensors", job.folders.work / "junit.xml"
    timed: dict[str, Callable[[], object]] = {
        "Removing near-duplicates": lambda: NearDuplicates(radius).keep(points),
        "Saving": save,
        "Replaying": partial(fuzzgan.replay, suite, str(model), junit=junit),
        "Auditing": partial(perform, REPORTING[0]),
        "Reporting": partial(perform, REPORTING[1]),
    }
    return drawing, int(NearDuplicates(radius).keep(points).sum()), timed


def scale(tests: int) -> list[list[str]]:
    """At `tests` and at ten times as many."""
    with copy_of(job_of(None)) as one, copy_of(job_of(None)) as other:
        (few, of_few, small), (many, of_many, large) = _work(one, tests), _work(other, 10 * tests)
        taken = {"Drawing errors, for comparison": {"small": few, "large": many}}
        taken |= {name: medians({"small": small[name], "large": large[name]}) for name in small}
    return [
        [name, *map(shown, each.values()), times(each["large"] / each["small"])]
        for name, each in taken.items()
    ] + [["Distinct among them", f"{of_few:,}", f"{of_many:,}", ""]]
