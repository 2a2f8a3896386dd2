"""Errors and warnings that are meant for users."""

import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
BAD_INPUT = 2


class FuzzGANError(Exception):
    """A failure that the user can put right. The message names the cause."""


def warn(problems: list[str]) -> list[str]:
    """Say each problem now, and hand it back to be stored with the results."""
    for problem in problems:
        print(f"warning: {problem}", file=sys.stderr)
    return problems


def guarded(main: Callable[[], T]) -> T:
    """A user's error ends with its message, not a traceback."""
    try:
        return main()
    except (FuzzGANError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
