"""Writing files so that nobody ever reads half of one, or runs out of room half way."""

import glob
import json
import math
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock

from fuzzgan.core.errors import FuzzGANError

# The end of a scratch file's or folder's name.
SCRATCH = f".{'[0-9a-f]' * 32}.partial"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """The system's own message for a full disk names no file."""
    try:
        yield
    except OSError as error:
        raise FuzzGANError(f"Cannot write {path}: {error.strerror or error}.") from error


def _scratch_for(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name.lstrip('.')}.{uuid.uuid4().hex}.partial")


def remove_scratch(path: Path, idle_seconds: float = -math.inf) -> None:
    """What a killed `atomic` or `atomic_folder` left. Give `idle_seconds` if others may write."""
    for scratch in path.parent.glob(f".{glob.escape(path.name.lstrip('.'))}{SCRATCH}*"):
        with suppress(FileNotFoundError):
            if time.time() - scratch.stat().st_mtime > idle_seconds:
                (shutil.rmtree if scratch.is_dir() else os.unlink)(scratch)


@contextmanager
def atomic(path: Path, place: Callable[[Path, Path], object] = Path.replace) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds, through `place`."""
    with writing(path):
        scratch = _scratch_for(path)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())  # Or a power cut could keep the name and lose the bytes.
            place(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)


def require_vacant(folder: Path, but_for: Sequence[str] = ()) -> None:
    """`but_for` are patterns of names that do not count."""
    if folder.exists() and (
        not folder.is_dir() or any(not any(map(path.match, but_for)) for path in folder.iterdir())
    ):
        raise FuzzGANError(f"{folder} already holds files. Move them, or choose another folder.")


def require_writable(path: Path) -> None:
    """Before a long job whose result goes to `path`."""
    if os.path.ismount(path):
        raise FuzzGANError(
            f"{path} is a mount point, which cannot be replaced. Name a folder in it."
        )
    with writing(path):
        TemporaryFile(dir=next(p for p in path.resolve().parents if p.exists())).close()


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `folder` only if the block succeeds."""
    require_vacant(folder)
    with writing(folder):
        scratch = _scratch_for(folder := folder.resolve())
        try:
            scratch.mkdir()
            yield scratch
            if folder.exists():
                folder.rmdir()
            scratch.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    remove_scratch(folder)  # Any other writer has lost its place by now.


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def _place_new(scratch: Path, path: Path) -> None:
    try:
        path.hardlink_to(scratch)  # Unlike renaming, it fails if the name is taken.
    except OSError:  # If it is not, the file system has no links.
        path.touch(exist_ok=False)
        scratch.replace(path)


def write_new(path: Path, content: bytes) -> None:
    """Never in place of a file. If `path` is taken, the content is kept beside it."""

    def place(scratch: Path, _: Path) -> None:
        try:
            _place_new(scratch, path)
        except FileExistsError:
            _place_new(scratch, spare := path.with_stem(f"{path.stem}-{uuid.uuid4().hex[:8]}"))
            raise FuzzGANError(
                f"{path} appeared meanwhile, and was left alone. The result is in {spare}."
            ) from None

    with atomic(path, place) as scratch:
        scratch.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, (json.dumps(value, indent=2, allow_nan=False) + "\n").encode())


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise FuzzGANError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise FuzzGANError(f"{path} is cut short or damaged: {error}") from error


def read_versioned(path: Path, latest: int) -> dict[str, Any]:
    """The version comes first: a later format may have any other fields."""
    content = read_json(path)
    if not isinstance(content, dict) or "format_version" not in content:
        raise FuzzGANError(f"{path} has no format_version.")
    if (found := content["format_version"]) not in range(1, latest + 1):
        raise FuzzGANError(
            f"{path} has format {found}, and this FuzzGAN reads up to {latest}. Upgrade FuzzGAN."
        )
    return content


def exclusively(folder: Path) -> FileLock:
    """For a folder that experiments share: a second writer waits. A kill frees the lock."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ".lock")


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.2f} GB"


def require_space(folder: Path, size: int, job: str) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise FuzzGANError(
            f"{job} needs {gigabytes(size)} in {folder}, and {gigabytes(free)} is free."
        )
