"""The command's entry point and exit status."""

import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence

from fuzzgan.cli.options import build_parser
from fuzzgan.core.errors import guarded

FAILED_GATE = 1
CRASHED = 3


def _execute(options: Namespace) -> bool:
    from fuzzgan.cli.commands import execute  # Only now: it imports PyTorch.

    return execute(options)


def main(argv: Sequence[str] | None = None) -> None:
    options = build_parser().parse_args(argv)
    try:
        passed = guarded(lambda: _execute(options))
    except Exception:
        traceback.print_exc()
        sys.exit(CRASHED)  # Python's own 1 would look like a failed gate.
    sys.exit(0 if passed else FAILED_GATE)
