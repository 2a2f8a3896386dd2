"""Shrinking a fault to the fewest and weakest conditions that still fail."""

from collections.abc import Callable, Generator, Sequence
from itertools import combinations
from typing import Any

from fuzzgan.searches.conditions.queries import Change, Query

# It yields a change to try, is sent whether that fails, and returns the smallest that did.
Shrinking = Generator[Change, bool, Change]


def _shrinking(change: Change) -> Shrinking:
    dropped = True
    while dropped and len(change) > 1:
        dropped = False
        for fewer in combinations(change, len(change) - 1):
            if dropped := (yield fewer):
                change = fewer
                break
    for place, (move, fails) in enumerate(change):
        holds = 0
        while fails - holds > 1:
            level = (holds + fails) // 2
            if (yield (weaker := (*change[:place], (move, level), *change[place + 1 :]))):
                change, fails = weaker, level
            else:
                holds = level
    return change


def shrink(
    faults: dict[int, Change], fail: Callable[[list[Query]], Sequence[bool]]
) -> dict[int, Change]:
    """`faults` are by photo. They go in step, so that `fail` is asked in batches."""
    going = {photo: _shrinking(change) for photo, change in faults.items()}
    answers: dict[int, Any] = dict.fromkeys(faults)
    smallest = dict(faults)
    while answers:
        asked = {}
        for photo, answer in answers.items():
            try:
                asked[photo] = going[photo].send(answer)
            except StopIteration as end:
                smallest[photo] = end.value
        answers = dict(zip(asked, fail(list(asked.items())), strict=True))
    return smallest
