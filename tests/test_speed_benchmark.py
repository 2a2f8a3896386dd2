"""That the benchmark compares like with like. Nothing here is timed."""

from itertools import count

import pytest
import torch

from benchmarks.speed import coverage, stopwatch, timing
from benchmarks.speed.race import Course, payback
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.coverage.ranges import Ranges, measure_ranges
from fuzzgan.data.images import Images
from fuzzgan.oracle.distances import Radii
from fuzzgan.scoring.scorer import Scorer
from tests.making import Reads, reading_judge, scripted


def test_the_race_counts_only_distinct_natural_confirmed_faults():
    """A fault, its copy, no error, one for each judge to doubt, an unnatural one, and a fault."""
    pixels = scripted([1, 1, 0, 1, 1, 0, 2], [0, 0, 0, 3, 0, 1, 0], [0, 0, 0, 0, 3, 1, 0])
    target, real = WhiteBox(Reads(0, 3), ["logits"], (1, 3, 4)), scripted([0], [0], [0]).flatten(1)
    course = Course(
        Scorer(target, reading_judge(1), reading_judge(2), real / 255, Radii(1, 1.9), 9)
    )
    for _ in range(2):
        course.take(Images(pixels, torch.tensor([0, 0, 0, 0, 0, 1, 0])))
    assert (course.faults, course.candidates) == (2, 14)
    assert torch.equal(course.found[0].pixels, pixels[[0, 6]])


def test_payback_by_hand():
    assert [payback(300, 0.001, theirs) for theirs in (0.004, 0.001)] == ["100,000 faults", "never"]


def test_both_tools_measure_the_same_coverage(target, data, smoke):
    low, high, deviation = vars(measure_ranges(target.stream(data.test.pixels, True))).values()
    ranges = Ranges(low - 1e-6, high + 1e-6, deviation)  # The two differ on a range's very ends.
    given = target, data.train.pixels.split(70), smoke.coverage, ranges
    assert coverage.by_us(*given) == pytest.approx(coverage.by_dnn_tip(*given), abs=0.01)


def test_contestants_take_turns_and_a_slow_one_drops_out(monkeypatch):
    turns, quick = [], iter([5, 1, 2, 3, 1])
    monkeypatch.setattr(timing, "seconds_of", lambda work: work())
    contestants = {
        "quick": lambda: turns.append("q") or next(quick),
        "slow": lambda: turns.append("s") or 20,
    }
    assert timing.medians(contestants) == {"quick": 2, "slow": 20}
    assert "".join(turns) == "qsqsqqq"


def test_the_stopwatch_counts_a_pass_once_however_deep(target, monkeypatch):
    monkeypatch.setattr(stopwatch.time, "perf_counter", count().__next__)
    with (watch := stopwatch.Stopwatch()).running():
        target.network(torch.rand(1, *target.shape, requires_grad=True)).sum().backward()
    target.network(torch.rand(1, *target.shape))
    assert watch.seconds == 2


def test_a_heat_ranks_a_steady_pace_above_a_quick_start_that_runs_dry():
    def projected(*found):
        course = Course(Scorer(None, None, None, None, Radii(1, 1), 1))
        course.marks = list(enumerate([0, *found]))
        return course.projected(100)

    assert projected(10, 20, 30, 40) == 10
    assert projected(40, 50, 51, 52) == 52
    assert projected(60, 60, 60, 60) == float("inf")
