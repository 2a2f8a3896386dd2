"""Numbers and tables as markdown."""

import re
from collections.abc import Callable, Iterable, Sequence

from tabulate import tabulate

from fuzzgan.coverage.registry import CRITERIA

NOT_RUN = "not run"
NOTHING = "n/a"
MAX_NAMES = 8
# Inline markup, what would start a list or a rule, and what would turn into a link.
MARKUP = r"[\\`*_\[\]<>|&~#$!@]|^[-+=]|(?<=\d)[.)](?= )|:(?=//|\w+:)|(?<=www)\."


def percent(share: float | None, digits: int = 1) -> str:
    return NOTHING if share is None else f"{share:.{digits}%}"


def percent_of(share: float | None, count: int) -> str:
    return f"{percent(share)} of {count:,}" if count else NOTHING


def gain(ratio: float | None) -> str:
    return NOTHING if ratio is None else f"{ratio:+.1%}"


def points(difference: float, digits: int = 1) -> str:
    return f"{100 * difference:+.{digits}f} points"


def with_interval(share: float, interval: Sequence[float]) -> str:
    return f"{percent(share)} ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})"


def text(value: str) -> str:
    """A name that stays text, whatever markup it holds."""
    return re.sub(MARKUP, r"\\\g<0>", " ".join(value.split()))


def with_names(sentence: Callable[[Callable[[str], str]], str]) -> str:
    """The `sentence` sets off a user's names with the function that it is given."""
    return text(sentence("\0{}\1".format)).replace("\0", "*").replace("\1", "*")


def names(neurons: Sequence[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in neurons[:MAX_NAMES]) or "none"
    more = len(neurons) - MAX_NAMES
    return f"{listed} and {more:,} more" if more > 0 else listed


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return tabulate(list(rows), header, tablefmt="github", disable_numparse=True)


def covered(value: float, criterion: str) -> str:
    return percent(value) if CRITERIA[criterion].is_share else f"{value:.4g}"


def stopped_at(limit: str) -> str:
    return {
        "coverage": "the coverage that it aimed for",
        "size": "its limit of tests",
        "attempts": "its limit of attempts",
        "minutes": "its limit of minutes",
        "interrupted": "an interruption",
        "patience": "a long stretch without a new test",
    }[limit]
