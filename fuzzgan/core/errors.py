"""Errors and warnings that are meant for users."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

BAD_INPUT = 2
INTERRUPTED = 130


class FuzzGANError(Exception):
    """A failure that the user can put right. The message names the cause."""


def some(names: Iterable[object], limit: int = 8) -> str:
    listed = [str(name) for name in names]
    more = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + more


def warn(problems: list[str]) -> list[str]:
    """Say each problem now, and hand it back to be stored with the results."""
    for problem in problems:
        print(f"warning: {problem}", file=sys.stderr)
    return problems


def guarded[T](main: Callable[[], T]) -> T:
    """A user's error or Ctrl-C ends with a message, not a traceback."""
    try:
        return main()
    except (FuzzGANError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        print("\nInterrupted. Give the same command again to go on.", file=sys.stderr)
        sys.exit(INTERRUPTED)


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """It may raise anything, or call exit as it parses our command line."""
    try:
        yield
    except FuzzGANError:
        raise
    except (Exception, SystemExit) as error:
        raise FuzzGANError(f"{doing} failed with {type(error).__name__}: {error!s:.500}") from error


def from_extra(module: str, extra: str, needed_for: str) -> Any:
    """A library that only some users install."""
    if find_spec(module) is None:
        raise FuzzGANError(
            f"{needed_for} needs {module}. Install it with: pip install 'fuzzgan[{extra}]' "
            f"(in a clone, '.[{extra}]')."
        )
    return import_module(module)
