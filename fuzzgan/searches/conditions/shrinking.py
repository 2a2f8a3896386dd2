"""Shrinking a fault to the fewest and weakest conditions that still fail."""

from collections.abc import Callable, Generator, Sequence
from itertools import combinations
from typing import Any

from fuzzgan.searches.conditions.queries import Change, Query

# It yields a change to try, is sent whether that fails, and returns the smallest that did.
Shrinking = Generator[Change, bool, Change]


def _shrinking(change: Change, halvings: int) -> Shrinking:
    dropped = True
    while dropped and len(change) > 1:
        dropped = False
        for fewer in combinations(change, len(change) - 1):
            if dropped := (yield fewer):
                change = fewer
                break
    for place, (move, fails) in enumerate(change):
        holds, step = 0.0, 1 / 2**halvings if place == len(change) - 1 else 1
        while fails - holds > step:
            level = (holds + fails) / step // 2 * step
            if (yield (weaker := (*change[:place], (move, level), *change[place + 1 :]))):
                change, fails = weaker, level
            else:
                holds = level
    return change


def shrink(
    faults: dict[int, Change], fail: Callable[[list[Query]], Sequence[bool]], halvings: int = 0
) -> dict[int, Change]:
    """`faults` are by photo. They go in step, so that `fail` is asked in batches.

    The last part goes on between whole levels, for so many `halvings`.
    """
    going = {photo: _shrinking(change, halvings) for photo, change in faults.items()}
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
