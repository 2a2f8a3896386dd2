"""Fetching MNIST from the first source that gives the right bytes."""

import gzip
import zlib
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Annotated

import requests
from pydantic import Field

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_bytes
from fuzzgan.core.settings import Positive, Section
from fuzzgan.data.idx import FILES, matches
from fuzzgan.downloads.transfer import MIRROR_VARIABLE, Url, mirror_of
from fuzzgan.downloads.wheel import Wheel, wheel_reader

# Twice MNIST's largest file. No source may make us hold more.
MAX_FILE_BYTES = 100_000_000

# Takes a key of FILES and gives that file's decompressed bytes.
Source = Callable[[str], bytes]


Md5 = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


class Checksums(Section):
    train_images: Md5
    train_labels: Md5
    test_images: Md5
    test_labels: Md5


class MnistDownloadSettings(Section):
    mirrors: list[Url]
    timeout_seconds: Positive
    wheel: Wheel | None
    md5: Checksums


def _gunzip(content: bytes) -> bytes:
    return gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_FILE_BYTES)


def _from_folder(folder: Path, part: str) -> bytes:
    return _gunzip((folder / f"{FILES[part]}.gz").read_bytes())


def _from_url(base: str, timeout: float, part: str) -> bytes:
    url = f"{base.rstrip('/')}/{FILES[part]}.gz"
    with requests.get(url, timeout=timeout, stream=True) as response:
        response.raise_for_status()
        content = bytearray()
        for chunk in response.iter_content(1 << 16):
            content += chunk
            if len(content) > MAX_FILE_BYTES:
                raise FuzzGANError(f"it sent more than {MAX_FILE_BYTES:,} bytes")
    # A server that calls the file's own gzip an encoding has had it undone by requests.
    is_plain = response.headers.get("Content-Encoding") == "gzip" and content[:2] != b"\x1f\x8b"
    return bytes(content) if is_plain else _gunzip(bytes(content))


def _sources(settings: MnistDownloadSettings, root: Path) -> dict[str, Source]:
    mirror = mirror_of("mnist", root)
    if isinstance(mirror, Path):
        return {str(mirror): partial(_from_folder, mirror)}
    urls = [mirror] if mirror else settings.mirrors
    sources: dict[str, Source] = {
        url: partial(_from_url, url, settings.timeout_seconds) for url in urls
    }
    if settings.wheel and not mirror:
        sources[f"the wheel {settings.wheel.requirement}"] = wheel_reader(settings.wheel)
    return sources


def download_mnist(folder: Path, settings: MnistDownloadSettings, root: Path) -> None:
    """Fill `folder` with the four files, decompressed. A relative mirror starts at `root`."""
    checksums = settings.md5.model_dump()
    missing = [
        part
        for part, name in FILES.items()
        if not (
            (folder / name).is_file() and matches((folder / name).read_bytes(), checksums[part])
        )
    ]
    placed_by_hand: dict[str, Source] = {str(folder): partial(_from_folder, folder)}
    failures = []
    for name, source in (placed_by_hand | _sources(settings, root)).items():
        for part in list(missing):
            try:
                content = source(part)
                if not matches(content, checksums[part]):
                    raise FuzzGANError("wrong checksum")
            except (OSError, EOFError, zlib.error, FuzzGANError) as error:
                failures.append(f"  {name}: {FILES[part]}.gz: {error}")
                # A host that does not answer is waited for once, not once for each file.
                if isinstance(error, requests.ConnectionError | requests.Timeout):
                    break
            else:
                write_bytes(folder / FILES[part], content)
                missing.remove(part)
    if missing:
        raise FuzzGANError(
            "Could not get MNIST. Tried:\n"
            + "\n".join(failures)
            + f"\nPut {', '.join(f'{FILES[part]}.gz' for part in missing)} in {folder}, "
            f"or set {MIRROR_VARIABLE} to a folder or URL that holds mnist/."
        )
