"""Downloading one large file from a host that is slow and drops connections."""

import hashlib
import time
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

from fuzzgan.data.settings import Archive, TransferSettings
from fuzzgan.errors import FuzzGANError

# What a cut can cost: a chunk that arrives in part is lost.
CHUNK_BYTES = 1 << 16
MAX_WAIT_SECONDS = 300
WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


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
        if status != HTTPStatus.PARTIAL_CONTENT:
            start = 0  # The host may ignore a range, and send the whole file.
        elif not response.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
            raise FuzzGANError(f"{url} sent another part of the file than was asked for.")
        # Checked first, so that an error page never replaces gigabytes that have arrived.
        length = response.headers.get("Content-Length", "")
        if (length.isdigit() and start + int(length) != size) or (
            response.headers.get("Content-Type", "").startswith("text/html")
        ):
            raise requests.RequestException(f"what it offers is not a file of {size:,} bytes")
        bar = tqdm(
            desc=url.rpartition("/")[2], total=size, initial=start, unit="B", unit_scale=True
        )
        with bar, path.open("ab" if start else "wb") as file:
            for chunk in response.iter_content(CHUNK_BYTES):
                bar.update(file.write(chunk))
                if file.tell() > size:
                    return
    if size_of(path) < size:
        raise requests.ConnectionError("the connection closed early")


def fetch(url: str, path: Path, expected: Archive, settings: TransferSettings) -> None:
    """Complete `path` from `url`, and verify it. Only tries that get no further are counted."""
    failures, furthest = 0, size_of(path)
    while size_of(path) < expected.bytes:
        try:
            _continue(url, path, expected.bytes, settings.timeout_seconds)
        except requests.RequestException as error:
            failures = 0 if size_of(path) > furthest else failures + 1
            furthest = max(furthest, size_of(path))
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
