"""Decoding lmdbs once into a store: raw uint8 pixels, int64 labels, and how far it has got."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import asdict, dataclass
from multiprocessing.connection import wait
from pathlib import Path

import numpy as np
from joblib import cpu_count
from tqdm import tqdm

from fuzzgan.data.decoding import Decoded, decode_in_turn
from fuzzgan.data.lmdbs import keys_after
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import exclusively, read_json, require_space, size_of, write_json

PIXELS, LABELS, PROGRESS = "pixels.uint8", "labels.int64", "progress.json"
RECORDS_PER_JOB = 64  # Of each class.
SAVE_SECONDS = 2.0


@dataclass
class Progress:
    """The lists have one entry for each class. Bytes past `images` are dropped on resuming."""

    images: int
    read: list[int]
    last_keys: list[str]
    skipped: list[list[str]]


def _end_with_parent() -> None:
    """Or else the workers of a killed stage would wait for ever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    threading.Thread(target=lambda: (wait([parent.sentinel]), os._exit(1)), daemon=True).start()


def _decode_rest(
    lmdbs: dict[Path, int], progress: Progress, side: int
) -> Generator[tuple[list[list[bytes]], Decoded], None, None]:
    """In order, with a bounded number of jobs in flight."""
    last = [bytes.fromhex(key) for key in progress.last_keys]
    left = [wanted - read for wanted, read in zip(lmdbs.values(), progress.read, strict=True)]
    cores = cpu_count()
    jobs: deque[tuple[list[list[bytes]], Future[Decoded]]] = deque()
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(cores, context, _end_with_parent) as pool:
        while any(left) or jobs:
            if any(left) and len(jobs) < 2 * cores:
                keys = []
                for label, folder in enumerate(lmdbs):
                    count = min(RECORDS_PER_JOB, left[label])
                    keys.append(keys_after(folder, last[label], count))
                    if len(keys[label]) < count:
                        raise FuzzGANError(f"The lmdb {folder} has fewer records than it says.")
                    left[label] -= count
                    last[label] = keys[label][-1] if count else last[label]
                jobs.append((keys, pool.submit(decode_in_turn, list(lmdbs), keys, side)))
            else:
                keys, job = jobs.popleft()
                yield keys, job.result()


def _check_skipped(lmdbs: dict[Path, int], progress: Progress, max_share: float) -> None:
    for (folder, wanted), keys in zip(lmdbs.items(), progress.skipped, strict=True):
        if len(keys) > max_share * wanted:
            raise FuzzGANError(
                f"At least {len(keys):,} of {wanted:,} records in {folder} are no JPEG or WebP "
                f"images, which is above prepare.max_undecodable. The first: {', '.join(keys[:5])}"
            )


def _stored_progress(folder: Path, classes: int, image_bytes: int) -> Progress:
    if (folder / PROGRESS).exists():
        progress = Progress(**read_json(folder / PROGRESS))
        sizes = size_of(folder / PIXELS) // image_bytes, size_of(folder / LABELS) // 8
        if min(sizes) >= progress.images:
            return progress
    return Progress(0, [0] * classes, [""] * classes, [[] for _ in range(classes)])


def _fill(folder: Path, lmdbs: dict[Path, int], side: int, max_undecodable: float) -> Progress:
    image_bytes, total = 3 * side * side, sum(lmdbs.values())
    progress = _stored_progress(folder, len(lmdbs), image_bytes)
    _check_skipped(lmdbs, progress, max_undecodable)
    if sum(progress.read) == total:
        return progress
    require_space(folder, total * image_bytes - size_of(folder / PIXELS), "Decoding the images")
    with (
        (folder / PIXELS).open("ab") as pixels,
        (folder / LABELS).open("ab") as labels,
        tqdm(desc="decode", total=total, initial=sum(progress.read), mininterval=1) as bar,
    ):
        pixels.truncate(progress.images * image_bytes)
        labels.truncate(progress.images * 8)
        saved_at = time.monotonic()
        with closing(_decode_rest(lmdbs, progress, side)) as results:
            for keys, decoded in results:
                pixels.write(decoded.pixels)
                labels.write(np.array(decoded.labels, np.int64).tobytes())
                progress.images += len(decoded.labels)
                for label, read in enumerate(keys):
                    progress.read[label] += len(read)
                    if read:
                        progress.last_keys[label] = read[-1].hex()
                for label, key in decoded.skipped:
                    progress.skipped[label].append(key.decode("ascii", "backslashreplace"))
                _check_skipped(lmdbs, progress, max_undecodable)
                bar.update(sum(map(len, keys)))
                if sum(progress.read) == total or time.monotonic() - saved_at >= SAVE_SECONDS:
                    for file in (pixels, labels):
                        file.flush()
                        os.fsync(file.fileno())
                    write_json(folder / PROGRESS, asdict(progress))
                    saved_at = time.monotonic()
    return progress


def build_store(
    folder: Path, lmdbs: dict[Path, int], side: int, max_undecodable: float
) -> Progress:
    """Decode the first records of each lmdb, one lmdb a class. It goes on from where it was."""
    try:
        with exclusively(folder):
            return _fill(folder, lmdbs, side, max_undecodable)
    except (OSError, BrokenProcessPool) as error:
        raise FuzzGANError(f"Decoding into {folder} stopped: {error}") from error
