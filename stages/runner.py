"""What every stage script shares: its arguments, params.yaml, and torchrun."""

import os
import sys
import uuid
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fuzzgan.core.errors import FuzzGANError, guarded
from fuzzgan.core.files import read_json, write_bytes
from fuzzgan.core.settings import (
    BUDGETS,
    DistributedSettings,
    general_settings,
    read_params,
    under_torchrun,
)
from fuzzgan.steps.job import Folders, Given, Job, Out, Step, all_needs

PARAMS = Path("params.yaml")
# The parts of reports/README.md. They are committed, so that a long run stays on that page.
FINDINGS = Path("reports/.findings")
FindingsOut = Annotated[Path, Out("../.findings/{job}.md", under="report")]
JobName = Annotated[str, Given(lambda job: job.name)]


def torchrun_command(settings: DistributedSettings, module: str, arguments: list[str]) -> list[str]:
    """The launcher runs the rest once on each node."""
    options = [f"--nnodes={settings.nodes}", f"--nproc-per-node={settings.processes}"]
    if settings.nodes == 1:
        options += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]  # Any free port.
    else:
        options += [f"--rdzv-endpoint={settings.rendezvous}"]
    options += ["--rdzv-backend=c10d", f"--rdzv-id={uuid.uuid4().hex}"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", *options]
    return [*settings.launcher, *torchrun, "-m", module, *arguments]


def _relaunch(settings: DistributedSettings, module: str) -> None:
    """Does not return: torchrun takes this process's place, and so gets its signals."""
    command = torchrun_command(settings, module, sys.argv[1:])
    try:
        os.execvp(command[0], command)
    except OSError as error:
        raise FuzzGANError(f"Cannot start distributed.launcher, {command[0]}: {error}") from error


def job_for(subject: str, budget: str | None = None) -> Job:
    params = read_params(PARAMS)
    general = general_settings(params)
    general = general.model_copy(update={"budget": budget or general.budget})
    work = Path("artifacts") / f"{subject}-{general.budget}"
    # Temporary and queued experiments run in a copy; DVC_ROOT is the real workspace.
    root, report = Path(os.environ.get("DVC_ROOT", ".")), Path("reports") / work.name
    folders = Folders(work, work / "suite-refereed", report, work.parent, root, root)
    return Job(subject, general, folders, params)


def trains(work: Callable[..., None]) -> bool:
    return any("distributed.nodes" in getattr(need, "keys", ()) for need in all_needs(work))


def _perform(job: Job, step: Step, conditions: Callable[..., None] | None) -> None:
    """A user's subject has the stages of both searches. What its own does not write is empty."""
    if not (job.is_for("own") and step.name != "inspect"):
        return job.perform(step)
    inspected = read_json(job.folders.work / "results" / "inspect.json")
    job.perform(replace(step, work=conditions or _nothing) if "search" in inspected else step)
    for need in (*all_needs(step.work), *all_needs(conditions or _nothing)):
        is_ours = isinstance(need, Out) and not job.discards
        if is_ours and not (path := need.value(replace(job, step=step))).exists():
            write_bytes(path, b"")
    return None


def _nothing() -> None:
    pass


def run(
    work: Callable[..., None],
    conditions: Callable[..., None] | None = None,
    **by_variant: Callable[..., None],
) -> None:
    """A stage that trains runs in as many processes as params.yaml asks for.

    `conditions` takes the place of `work` for a subject that is searched by those.
    """
    parser = ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("subject")
    parser.add_argument("budget", nargs="?", choices=BUDGETS)
    parser.add_argument("variant", nargs="?", default="")
    given, script = parser.parse_args(), Path(sys.argv[0])
    step = Step(script.stem, by_variant.get(given.variant, work), given.variant)

    def perform() -> None:
        job = replace(job_for(given.subject, given.budget), script=script)
        if job.general.distributed.ranks > 1 and trains(work) and not under_torchrun():
            _relaunch(job.general.distributed, f"stages.{script.stem}")
        if under_torchrun() and os.environ["RANK"] != "0":
            with TemporaryDirectory() as discards:
                _perform(replace(job, discards=Path(discards)), step, conditions)
        else:
            _perform(job, step, conditions)

    guarded(perform)
