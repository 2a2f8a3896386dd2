"""What every stage script shares: its arguments, params.yaml, and torchrun."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from fuzzgan.errors import guarded
from fuzzgan.settings import BUDGETS, general_settings, read_params, under_torchrun
from fuzzgan.workflow.stage import BUILT_IN, Stage
from stages.launch import is_first_rank, relaunch

PARAMS = Path("params.yaml")
# The parts of reports/README.md. They are committed, so that a long run stays on that page.
FINDINGS = Path("reports/.findings")
# Sources of tests, split by whether the lambdas affect them.
GROUPS = ("ours", "baselines")


def stage_for(step: str, subject: str, budget: str | None = None, variant: str = "") -> Stage:
    params = read_params(PARAMS)
    general = general_settings(params)
    budget = budget or general.budget
    # Temporary and queued experiments run in a copy; DVC_ROOT is the real workspace.
    root = Path(os.environ.get("DVC_ROOT", "."))
    sections = params.get(subject, {}) if subject in BUILT_IN else None
    folder = Path("artifacts") / f"{subject}-{budget}"
    return Stage(subject, budget, general, sections, folder, root, root, step, variant)


def run(main: Callable[[Stage], None], trains: bool = False) -> None:
    """A stage that `trains` runs in as many processes as params.yaml asks for."""
    parser = ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("subject")
    parser.add_argument("budget", nargs="?", choices=BUDGETS)
    parser.add_argument("variant", nargs="?", default="")
    arguments = vars(parser.parse_args())

    def perform() -> None:
        stage = stage_for((script := Path(sys.argv[0])).stem, **arguments)
        stage.script = script
        if trains and stage.general.distributed.ranks > 1 and not under_torchrun():
            relaunch(stage.general.distributed, f"stages.{script.stem}")
        stage.perform(main, writes=is_first_rank())

    guarded(perform)
