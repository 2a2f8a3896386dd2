"""How the work on a suite grows with its size."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import fuzzgan
from benchmarks.speed.subjects import copy_of, fuzzer_of, stage_of
from benchmarks.speed.timing import medians, seconds_of, shown, times
from fuzzgan.fuzzing.loop import fuzz
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.fuzzing.tracker import Tracker
from fuzzgan.validity.distances import NearDuplicates
from fuzzgan.workflow.audit import audit_step
from fuzzgan.workflow.run_report import run_report_step
from fuzzgan.workflow.stage import Stage


def _work(stage: Stage, tests: int) -> tuple[float, int, dict[str, Callable[[], object]]]:
    """The seconds that it took to draw so many errors, how many are distinct, and what is timed."""
    fuzzer, suite, found = fuzzer_of(stage), stage.suite("refereed"), []
    limits = stage.settings("fuzz", FuzzSettings).of_size(tests, 20 * tests)
    unfiltered, tracker = replace(fuzzer.method, refereed=False), Tracker(fuzzer.criterion, limits)
    with fuzzer.compute.seeded():
        drawing = seconds_of(lambda: found.append(fuzz(unfiltered, fuzzer.referee, 0, tracker)))
    points = fuzzer.referee.points(found[0].tests.pixels)
    kept = int(NearDuplicates(fuzzer.radius).keep(points).sum())

    auditor = fuzzer.check_auditor()

    def save() -> None:
        shutil.rmtree(suite, ignore_errors=True)
        fuzzer.save(suite, found[0], [], auditor)

    return (
        drawing,
        kept,
        {
            "Removing near-duplicates": lambda: NearDuplicates(fuzzer.radius).keep(points),
            "Saving": save,
            "Replaying": partial(
                fuzzgan.replay,
                suite,
                str(stage.weights("target")),
                junit=stage.folder / "junit.xml",
            ),
            "Auditing": partial(audit_step, stage),
            "Reporting": partial(run_report_step, stage),
        },
    )


def scale(tests: int) -> list[list[str]]:
    """At `tests` and at ten times as many."""
    with copy_of(stage_of(None)) as one, copy_of(stage_of(None)) as other:
        (few, of_few, small), (many, of_many, large) = _work(one, tests), _work(other, 10 * tests)
        taken = {"Drawing errors, for comparison": {"small": few, "large": many}}
        taken |= {name: medians({"small": small[name], "large": large[name]}) for name in small}
    return [
        [name, *map(shown, each.values()), times(each["large"] / each["small"])]
        for name, each in taken.items()
    ] + [["Distinct among them", f"{of_few:,}", f"{of_many:,}", ""]]
