"""Where downloads come from, and fetching a large file from a host that drops connections."""

import hashlib
import os
import time
from http import HTTPStatus
from pathlib import Path
from typing import Annotated

import requests
from pydantic import Field
from tqdm import tqdm

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import size_of
from fuzzgan.core.settings import Count, CountOrZero, Positive, Section, Weight

# What a cut can cost: a chunk that arrives in part is lost.
CHUNK_BYTES = 1 << 16
MAX_WAIT_SECONDS = 300
WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Url = Annotated[str, Field(pattern=r"^https?://")]

MIRROR_VARIABLE = "FUZZGAN_MIRROR"


def mirror_of(subject: str, root: Path) -> Path | str | None:
    """The folder or URL that holds this subject's files. A relative folder starts at `root`."""
    mirror = os.environ.get(MIRROR_VARIABLE, "")
    if mirror.startswith(("http://", "https://")):
        return f"{mirror.rstrip('/')}/{subject}/"
    return root / Path(mirror).expanduser() / subject if mirror else None


class Archive(Section):
    bytes: Count
    sha256: Sha256


class TransferSettings(Section):
    timeout_seconds: Positive
    retries: CountOrZero
    first_wait_seconds: Weight


def is_intact(path: Path, expected: Archive) -> bool:
    if size_of(path) != expected.bytes:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == expected.sha256


def _continue(url: str, path: Path, size: int, timeout: float) -> None:
    start = size_of(path)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(url, headers=headers, timeout=timeout, stream=True) as response:
        status = response.status_code
        if 400 <= status < 500 and status not in WORTH_RETRYING:
            raise FuzzGANError(f"{url} answered {status} {response.reason}.")
        response.raise_for_status()
        offset = start if status == HTTPStatus.PARTIAL_CONTENT else 0  # It may ignore the range.
        if offset and not response.headers.get("Content-Range", "").startswith(f"bytes {offset}-"):
            raise FuzzGANError(f"{url} sent another part of the file than was asked for.")
        length = response.headers.get("Content-Length", "")
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        if is_page or (length.isdigit() and offset + int(length) != size):
            raise requests.RequestException(f"what it offers is not a file of {size:,} bytes")
        name = url.rpartition("/")[2]
        bar = tqdm(desc=name, total=size, initial=offset, unit="B", unit_scale=True)
        # Only ever appended to, so no answer can cost what has already arrived.
        with bar, path.open("ab") as file:
            for chunk in response.iter_content(CHUNK_BYTES):
                file.write(chunk[max(start - offset, 0) :])
                offset += len(chunk)
                bar.update(len(chunk))
                if offset > size:
                    return
    if size_of(path) < size:
        if not start and not length:
            path.unlink()  # As likely a notice as the start of the file.
        raise requests.ConnectionError("the connection closed early")


def fetch(url: str, path: Path, expected: Archive, settings: TransferSettings) -> None:
    """Complete `path` from `url`, and verify it. Only tries that get no further are counted."""
    failures = 0
    while (before := size_of(path)) < expected.bytes:
        try:
            _continue(url, path, expected.bytes, settings.timeout_seconds)
        except requests.RequestException as error:
            failures = 0 if size_of(path) > before else failures + 1
            if failures > settings.retries:
                raise FuzzGANError(
                    f"{url} failed {failures} times in a row: {error}\n"
                    f"The {size_of(path):,} bytes that arrived are kept: run again to resume."
                ) from error
            if failures:
                time.sleep(min(settings.first_wait_seconds * 2 ** (failures - 1), MAX_WAIT_SECONDS))
    if not is_intact(path, expected):
        path.unlink()
        raise FuzzGANError(f"{url} has the wrong SHA-256. The download was discarded.")
