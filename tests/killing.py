"""Runs a command again and again, killing it each time at a place where it has not died before.

    python -m tests.killing COMMAND...

The places are the moments before a file or folder takes its name. It prints each, as a line.
"""

import gc
import os
import re
import signal
import sys
from itertools import cycle
from pathlib import Path

import torch._dynamo  # noqa: F401  Imported once, not by each child.

import fuzzgan.cli.commands  # noqa: F401
from fuzzgan.cli.main import main
from fuzzgan.training import loop


def child(died_at, pipe, sent):
    def watch(event, arguments):
        if event in ("os.rename", "os.link"):
            place = re.sub(r"(?<=settings/)\w+|[0-9a-f]{16,}", "*", os.fspath(arguments[1]))
            if place not in died_at and Path(place).resolve().is_relative_to(Path.cwd()):
                os.write(pipe, place.encode())
                signal.raise_signal(sent)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(watch)
    os.dup2(2, 1)
    try:
        main(sys.argv[1:])
    except SystemExit as ended:
        os._exit(ended.code)


if __name__ == "__main__":
    loop.CHECKPOINT_SECONDS, places = 0.1, []
    gc.freeze()  # Or each child's collector would copy every page of the libraries.
    for sent in cycle([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]):
        source, pipe = os.pipe()
        if not os.fork():
            child(places, pipe, sent)
        os.close(pipe)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        if not (place := os.read(source, 1000).decode()):
            print("\n".join(places))
            sys.exit(status)
        assert status == (130 if sent == signal.SIGINT else -sent), place
        places.append(place)
