"""Writing files so that nobody ever reads half of one, or runs out of room half way."""

import glob
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from fuzzgan.errors import FuzzGANError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())  # Or a power cut could keep the name and lose the bytes.
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def require_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FuzzGANError(f"{folder} already holds files. Move them, or choose another folder.")


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `folder` only if the block succeeds."""
    require_vacant(folder)
    folder = folder.resolve()
    scratch = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}.partial")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if folder.exists():
            folder.rmdir()
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def remove_scratch(path: Path) -> None:
    """What `atomic(path)` left when it was killed."""
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, (json.dumps(value, indent=2, allow_nan=False) + "\n").encode())


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def exclusively(folder: Path) -> FileLock:
    """For a folder that experiments share: a second writer waits. A kill frees the lock."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ".lock")


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.2f} GB"


def require_space(folder: Path, size: int, job: str) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise FuzzGANError(
            f"{job} needs {gigabytes(size)} in {folder}, and {gigabytes(free)} is free."
        )
