"""Packing any labelled images as LSUN packs its own, and serving them on loopback."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

import lmdb

MAX_LMDB_BYTES = 1 << 36


def write_lmdb(folder: Path, records: Iterable[bytes]) -> None:
    """Encoded images under keys of 40 hexadecimal digits."""
    folder.mkdir(parents=True)
    with (
        lmdb.open(str(folder), MAX_LMDB_BYTES) as environment,
        environment.begin(write=True) as put,
    ):
        for number, record in enumerate(records):
            put.put(hashlib.sha1(f"{folder.name}/{number}".encode()).hexdigest().encode(), record)


def pack(folder: Path, name: str, records: Iterable[bytes]) -> dict[str, Any]:
    """Write `name`.zip, and give its entry for lsun.download.archives."""
    write_lmdb(folder / name, records)
    content = Path(shutil.make_archive(str(folder / name), "zip", folder, name)).read_bytes()
    shutil.rmtree(folder / name)
    return {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


@contextmanager
def serving(folder: Path, handler: Any = SimpleHTTPRequestHandler) -> Iterator[str]:
    """The address of `folder`, for as long as the block runs."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
