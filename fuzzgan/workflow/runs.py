"""A run's folder: starting one, going on with one, and opening a finished one."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fuzzgan.errors import FuzzGANError
from fuzzgan.files import read_json, require_vacant, write_json
from fuzzgan.settings import General, changed, validate
from fuzzgan.workflow.audit import audit_step
from fuzzgan.workflow.calibrate import calibrate_step
from fuzzgan.workflow.fuzz import fuzz_step
from fuzzgan.workflow.inputs import code_digest
from fuzzgan.workflow.run_report import run_report_step
from fuzzgan.workflow.stage import Stage
from fuzzgan.workflow.train_judge import train_judge_step
from fuzzgan.workflow.train_refereed import train_refereed_step
from fuzzgan.workflow.warm_start import warm_start_step

FORMAT_VERSION = 1
RECORD = "run.json"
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


def _record(folder: Path) -> dict[str, Any]:
    try:
        record = dict(read_json(folder / RECORD))
        version = record["format_version"]
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise FuzzGANError(f"{folder} is not a run: it has no readable {RECORD}.") from error
    if version != FORMAT_VERSION:
        raise FuzzGANError(
            f"{folder} has format {version}, and this FuzzGAN reads {FORMAT_VERSION}."
        )
    return record


def require_ours(folder: Path) -> None:
    """It may be new, empty, or a run."""
    if (folder / RECORD).exists():
        _record(folder)
    else:
        require_vacant(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    (folder / "work").mkdir(exist_ok=True)
    lock = FileLock(folder / "work" / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise FuzzGANError(f"Another process is working in {folder}.") from None
    try:
        yield
    finally:
        lock.release()


def perform_run(stage: Stage, inputs: object, first_steps: list[Step]) -> None:
    """`inputs` is all that decides the result. Steps that were done with the same are skipped.

    With other inputs an unfinished run starts again, and one that has a suite is left alone.
    """
    assert stage.run_folder is not None
    folder, suite = stage.run_folder, stage.suite("refereed")
    key = hashlib.sha256(ascii((inputs, stage.general, code_digest())).encode()).hexdigest()
    record = {
        "format_version": FORMAT_VERSION,
        "subject": stage.subject,
        "root": str(stage.root.resolve()),
        "general": stage.general.model_dump(),
        "key": key,
    }
    require_ours(folder)
    if not (folder / RECORD).exists():
        write_json(folder / RECORD, record)
    with _locked(folder):
        if _record(folder).get("key") != key:
            if suite.exists() or stage.report.exists():
                raise FuzzGANError(
                    f"{folder} holds a run with another model, data, settings or version of "
                    "FuzzGAN. Choose another folder, or delete that one."
                )
            shutil.rmtree(stage.timing.parent, ignore_errors=True)
            write_json(folder / RECORD, record)
        for name, variant, step in [*first_steps, *FUZZING]:
            now = stage.at(name, variant)
            if not (suite.exists() if name == "fuzz" else now.timing.exists()):
                now.perform(step)
        stage.at("report").perform(run_report_step)


def open_run(folder: Path, changes: dict[str, Any], given: dict[str, Any]) -> Stage:
    """`changes` are to the general settings."""
    record = _record(folder)
    general = validate(General, changed(record["general"], changes))
    stage = stage_in(folder, record["subject"], general, Path(record["root"]))
    if not stage.samples("ours", "refereed").exists():
        raise FuzzGANError(f"The run in {folder} is not finished. Give its `run` command again.")
    stage.given = given
    return stage
