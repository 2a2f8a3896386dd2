"""How soon the command answers when it has no work to do."""

import subprocess
import sys
from functools import partial

from benchmarks.speed.timing import medians, shown

HEADER = ("Command", "Time", "Of importing torch")
COMMANDS = {
    "`import torch`": ["-c", "import torch"],
    "`fuzzgan --help`": ["-m", "fuzzgan", "--help"],
    "A mistyped option": ["-m", "fuzzgan", "run", "--out", "run", "--modle", "net.py:build"],
}


def startup() -> list[list[str]]:
    call = partial(subprocess.run, capture_output=True, check=False)
    taken = medians({name: partial(call, [sys.executable, *c]) for name, c in COMMANDS.items()})
    return [[name, shown(s), f"{s / taken['`import torch`']:.0%}"] for name, s in taken.items()]
