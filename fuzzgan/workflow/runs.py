"""A run's folder: starting one, going on with one, and opening a finished one."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fuzzgan.errors import FuzzGANError
from fuzzgan.files import SCRATCH, read_versioned, require_vacant, write_json, writing
from fuzzgan.settings import General, Section, changed, validate
from fuzzgan.workflow.audit import audit_step
from fuzzgan.workflow.calibrate import calibrate_step
from fuzzgan.workflow.fuzz import fuzz_step
from fuzzgan.workflow.own_models import Answers, alike
from fuzzgan.workflow.resuming import code_digest, digest_of
from fuzzgan.workflow.run_report import run_report_step
from fuzzgan.workflow.stage import Stage
from fuzzgan.workflow.train_judge import train_judge_step
from fuzzgan.workflow.train_refereed import train_refereed_step
from fuzzgan.workflow.warm_start import warm_start_step

FORMAT_VERSION = 1
RECORD = "run.json"
LOCK = ".fuzzgan.lock"
# A step's name, its variant and its function.
Step = tuple[str, str, Callable[[Stage], None]]
FUZZING: list[Step] = [
    ("train_judge", "referee", train_judge_step),
    ("calibrate", "", calibrate_step),
    ("train_judge", "auditor", train_judge_step),
    ("warm_start", "", warm_start_step),
    ("train_refereed", "", train_refereed_step),
    ("fuzz", "refereed", fuzz_step),
    ("audit", "", audit_step),
]


def stage_in(folder: Path, subject: str, general: General, root: Path) -> Stage:
    work = folder / "work"
    return Stage(subject, general.budget, general, None, work, root, work, run_folder=folder)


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


def _local_weights(settings: Any) -> Iterator[Path]:
    if isinstance(settings, dict):
        for value in settings.values():
            yield from _local_weights(value)
    elif str(settings).endswith(".safetensors") and (path := Path(settings).expanduser()).is_file():
        yield path


def perform_run(
    stage: Stage,
    sections: dict[str, Any],
    inputs: object,
    answers: Answers,
    first_steps: list[Step],
) -> None:
    """Steps that were done with the same `sections` of settings and other `inputs` are skipped.

    With others an unfinished run starts again, and one that has a suite is left alone.
    """
    assert stage.run_folder is not None
    folder, suite = stage.run_folder, stage.suite("refereed")
    record = Record(
        format_version=FORMAT_VERSION,
        subject=stage.subject,
        root=str(stage.root.resolve()),
        general=stage.general,
        key=digest_of(sections, *_local_weights(sections), inputs, stage.general, code_digest()),
        answers=answers,
        root_from_run=_way_to(stage.root, folder),
    )
    require_ours(folder)
    with _locked(folder):
        known = (folder / RECORD).exists() and _record(folder)
        if not (known and known.key == record.key and alike(answers, known.answers)):
            if suite.exists() or stage.report.exists():
                raise FuzzGANError(
                    f"{folder} holds a run with another model, data, settings or version of "
                    "FuzzGAN. Choose another folder, or delete that one."
                )
            if stage.timing.parent.exists():
                shutil.rmtree(stage.timing.parent)
            write_json(folder / RECORD, record.model_dump())
        for scratch in list(folder.rglob(f".*{SCRATCH}")):
            if scratch.is_file():
                scratch.unlink()
        if not stage.data_folder.exists():
            for name in ("inspect", "download", "prepare"):
                stage.at(name).timing.unlink(missing_ok=True)
        for name, variant, step in [*first_steps, *FUZZING]:
            now = stage.at(name, variant)
            if not (suite.exists() if name == "fuzz" else now.timing.exists()):
                now.perform(step)
        stage.at("report").perform(run_report_step)


def open_run(folder: Path, changes: dict[str, Any], given: dict[str, Any]) -> Stage:
    """`changes` are to the general settings."""
    record = _record(folder)
    general = validate(General, changed(record.general.model_dump(), changes))
    stage = stage_in(folder, record.subject, general, Path(record.root))
    if not stage.at("audit").timing.exists():
        raise FuzzGANError(f"The run in {folder} is not finished. Give its `run` command again.")
    here = folder.resolve()
    if record.root_from_run:
        stage.later_roots = [here / record.root_from_run, stage.root, Path()]
    else:
        stage.later_roots = [stage.root, Path(), here.parent]
    stage.given = given
    return stage
