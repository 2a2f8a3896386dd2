"""What every stage shares: its arguments, its parameters, its folders and its clock."""

import os
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fuzzgan.errors import FuzzGANError
from fuzzgan.files import remove_scratch, write_json
from fuzzgan.settings import BUDGETS, General, S, general_settings, read_params, section
from stages.launch import is_first_rank, relaunch, under_torchrun

PARAMS = Path("params.yaml")
FINDINGS = Path("artifacts/findings")
# Sources of tests, split by whether the lambdas affect them.
GROUPS = ("ours", "baselines")


class Stage:
    """One stage for one subject and budget. `variant` is its method or group, if it has one."""

    def __init__(self, name: str, subject: str, budget: str | None, variant: str) -> None:
        self.name = f"{name}-{variant}" if variant else name
        self.params: dict[str, Any] = read_params(PARAMS)
        self.general: General = general_settings(self.params)
        self.subject, self.budget, self.variant = subject, budget or self.general.budget, variant
        self.folder = Path("artifacts") / f"{subject}-{self.budget}"
        # Temporary and queued experiments run in a copy; DVC_ROOT is the real workspace.
        self.root = Path(os.environ.get("DVC_ROOT", "."))
        self.data_folder = self.root / "data" / subject
        self.downloaded = self.folder.parent / f"{subject}.json"
        self.manifest = self.folder / "data.json"
        self.samples_folder = self.folder / "samples"
        self.checkpoint: Path | None = None

    def settings(self, name: str, kind: type[S]) -> S:
        return section(self.params, self.subject, self.budget, name, kind)

    def result(self, name: str) -> Path:
        return self.folder / "results" / f"{name}.json"

    def weights(self, name: str) -> Path:
        return self.folder / "weights" / f"{name}.safetensors"

    def samples(self, group: str, name: str) -> Path:
        return self.samples_folder / group / f"{name}.safetensors"

    def retrained(self, group: str, name: str) -> Path:
        return self.folder / "retrained" / group / f"{name}.safetensors"

    def suite(self, method: str) -> Path:
        return self.folder / f"suite-{method}"


def warn(problems: list[str]) -> list[str]:
    """Say each problem now, and hand it back to be stored with the results."""
    for problem in problems:
        print(f"warning: {problem}", file=sys.stderr)
    return problems


def guarded(main: Callable[[], object]) -> None:
    """A user's error ends with its message, not a traceback."""
    try:
        main()
    except FuzzGANError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def run(main: Callable[[Stage], None], trains: bool = False) -> None:
    """A stage that `trains` runs in as many processes as params.yaml asks for."""
    parser = ArgumentParser(description=main.__globals__["__doc__"])
    parser.add_argument("subject")
    parser.add_argument("budget", nargs="?", choices=BUDGETS)
    parser.add_argument("variant", nargs="?", default="")
    arguments = vars(parser.parse_args())

    def timed() -> None:
        started = time.perf_counter()
        stage = Stage(script := Path(sys.argv[0]).stem, **arguments)
        if trains and stage.general.distributed.ranks > 1 and not under_torchrun():
            relaunch(stage.general.distributed, f"stages.{script}")
        main(stage)
        if not is_first_rank():
            return
        if stage.checkpoint:
            for path in stage.checkpoint.parent.glob(f"{stage.checkpoint.stem}*.pt"):
                path.unlink(missing_ok=True)
                remove_scratch(path)
        seconds = round(time.perf_counter() - started, 1)
        write_json(stage.folder / "timings" / f"{stage.name}.json", {"seconds": seconds})

    guarded(timed)
