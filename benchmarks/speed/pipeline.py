"""Run `dvc repro`, and say how much of each stage's time goes to the networks' own passes."""

import json
import os
import runpy
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

MODULE = "benchmarks.speed.pipeline"
STAGE_OPTION = "--stage"


def _run_stage(log: Path, module: str, *arguments: str) -> None:
    """In the place of `python -m MODULE ARGUMENTS`."""
    started = time.perf_counter()
    from benchmarks.speed.stopwatch import Stopwatch  # Importing PyTorch is part of a stage.

    sys.argv[1:] = arguments
    with (stopwatch := Stopwatch()).running():
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    name = " ".join([module.removeprefix("stages."), *arguments[2:]])
    with log.open("a") as file:
        print(json.dumps([name, time.perf_counter() - started, stopwatch.seconds]), file=file)


def main() -> None:
    from fuzzgan.report.markdown import table

    with TemporaryDirectory() as folder:
        (log := Path(folder) / "log").touch()
        stage = shlex.join([sys.executable, "-m", MODULE, STAGE_OPTION, str(log)])
        # DVC runs each stage as `python -m MODULE`, with the first `python` on PATH.
        (shim := Path(folder) / "python").write_text(f'#!/bin/sh\nshift\nexec {stage} "$@"\n')
        shim.chmod(0o700)
        environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
        started = time.perf_counter()
        repro = [sys.executable, "-m", "dvc", "repro", *sys.argv[1:]]
        if status := subprocess.call(repro, env=environment, stdout=sys.stderr):
            sys.exit(status)
        whole = time.perf_counter() - started
        stages = sorted(map(json.loads, log.read_text().splitlines()), key=lambda row: -row[1])
    stages.append(["All, with DVC's own time", whole, sum(row[2] for row in stages)])
    rows = ([name, f"{total:,.0f} s", f"{inside / total:.0%}"] for name, total, inside in stages)
    print(table(["Stage", "Time", "In the networks"], rows))


if __name__ == "__main__":
    if sys.argv[1:2] == [STAGE_OPTION]:
        _run_stage(Path(sys.argv[2]), *sys.argv[3:])
    else:
        main()
