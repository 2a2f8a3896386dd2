"""A run's folder: starting one, going on with one, and opening a finished one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fuzzgan.classifiers.stored import Answers, Code, alike
from fuzzgan.core.devices import gathered
from fuzzgan.core.errors import FuzzGANError, warn
from fuzzgan.core.files import SCRATCH, read_versioned, require_vacant, write_json, writing
from fuzzgan.core.settings import General, Section, changed, validate
from fuzzgan.find import Failed, Interrupted
from fuzzgan.steps.found import is_unfinished
from fuzzgan.steps.job import DataFolder, Folders, Job, Step
from fuzzgan.steps.machine import Machine, code_digest, digest_of, local_weights
from fuzzgan.steps.models import UsersCode
from fuzzgan.steps.order import BY_CONDITIONS

# Only a search by conditions needs the second.
FORMAT_VERSION = 2
RECORD = "run.json"
LOCK = ".fuzzgan.lock"


def job_in(folder: Path, subject: str, general: General, root: Path = Path()) -> Job:
    work = folder / "work"
    return Job(
        subject, general, Folders(work, folder / "suite", folder / "report", work, work, root)
    )


class Record(Section):
    """`key` is a digest of all that decides the run's result, but for the code of a user's models.

    Their `answers` stand for that. `root_from_run` is relative, so it holds after a move.
    """

    format_version: int
    subject: str
    root: str
    general: General
    key: str
    answers: Answers
    root_from_run: str | None = None


def _record(folder: Path) -> Record:
    if not (path := folder / RECORD).exists():
        raise FuzzGANError(f"{folder} is not a run: it has no {RECORD}.")
    return validate(Record, read_versioned(path, FORMAT_VERSION), title=f"{path} is damaged")


def require_ours(folder: Path) -> None:
    """It may be new, empty, or a run, even one that was killed as it began."""
    if (folder / RECORD).exists():
        _record(folder)
    else:
        require_vacant(folder, but_for=[LOCK, f".{RECORD}{SCRATCH}"])


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / LOCK, blocking=False)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise FuzzGANError(f"Another process is working in {folder}.") from None
    try:
        yield
    finally:
        lock.release()


def _way_to(root: Path, folder: Path) -> str | None:
    """Only for a run inside the project, because only that moves with it."""
    root, folder = root.resolve(), folder.resolve()
    return os.path.relpath(root, folder) if folder.is_relative_to(root) else None


def _is_done(job: Job, step: Step) -> bool:
    """A suite cannot be replaced, and the report is always written anew."""
    if step.name == "fuzz":
        return job.folders.suite.exists() and not is_unfinished(job.folders.suite)
    return step.name != "report" and job.timing(step.label).exists()


def _perform_due(job: Job, steps: list[Step]) -> None:
    """Of several processes, the first decides what is due, and all share in the search."""
    machine, folders = job.get(Machine), job.folders
    for step in steps:
        is_due = gathered(machine.writes and not _is_done(job, step), machine)[0]
        try:
            if is_due and machine.writes:
                job.perform(step)
            elif is_due and step.name == "fuzz":
                replace(job, step=step).call(step.work)
        except (Interrupted, Failed):
            if machine.writes and is_unfinished(folders.suite):
                job.perform(steps[-1])
                warn([f"What was found so far is in {folders.suite} and {folders.report}."])
            raise
    gathered(None, machine)


def perform_run(
    job: Job, steps: list[Step], settings: Section, inputs: object, answers: Answers
) -> None:
    """Steps that were done with the same `settings` and other `inputs` are skipped.

    With others an unfinished run starts again, and one that has a suite is left alone.
    """
    by_conditions, machine = BY_CONDITIONS[0] in steps, job.get(Machine)
    if machine.ranks > 1 and not by_conditions:
        raise FuzzGANError(
            "Under torchrun only the search by conditions is shared: give --search conditions. "
            "To train in several processes, use the pipeline."
        )
    if not machine.writes:
        return _perform_due(job, steps)
    folders, sections = job.folders, settings.model_dump()
    folder, files = folders.work.parent, local_weights(sections, folders.root)
    record = Record(
        format_version=FORMAT_VERSION if by_conditions else 1,
        subject=job.subject,
        root=str(folders.root.resolve()),
        general=job.general,
        key=digest_of(sections, *files, inputs, job.general, code_digest()),
        answers=answers,
        root_from_run=_way_to(folders.root, folder),
    )
    require_ours(folder)
    with _locked(folder):
        known = (folder / RECORD).exists() and _record(folder)
        if not (known and known.key == record.key and alike(answers, known.answers)):
            if folders.suite.exists() or folders.report.exists():
                raise FuzzGANError(
                    f"{folder} holds a run with another model, data, settings or version of "
                    "FuzzGAN. Choose another folder, or delete that one."
                )
            if (timings := job.timing("").parent).exists():
                shutil.rmtree(timings)
            write_json(folder / RECORD, record.model_dump())
        for scratch in list(folder.rglob(f".*{SCRATCH}")):
            if scratch.is_file():
                scratch.unlink()
        if not job.get(DataFolder).exists():
            for name in ("inspect", "download", "prepare"):
                job.timing(name).unlink(missing_ok=True)
        return _perform_due(job, steps)


def open_run(folder: Path, changes: dict[str, Any], given: dict[str, Any]) -> Job:
    """`changes` are to the general settings. `given` is as for `Code`."""
    record, here = _record(folder), folder.resolve()
    general = validate(General, changed(record.general.model_dump(), changes))
    job = job_in(folder, record.subject, general, root := Path(record.root))
    if not (
        job.timing("audit").exists() if record.format_version == 1 else job.folders.suite.exists()
    ):
        raise FuzzGANError(f"The run in {folder} is not finished. Give its `run` command again.")
    way = record.root_from_run
    roots = [here / way, root, Path()] if way else [root, Path(), here.parent]
    job.provide(UsersCode, lambda: Code(root, roots, given))
    return job
