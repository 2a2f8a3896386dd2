"""Decoding LSUN's lmdbs once into stores. It goes on from where it was stopped."""

import hashlib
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
from typing import Annotated, Any

from joblib import cpu_count
from pydantic import Field
from tqdm import tqdm

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import exclusively, read_json, require_space, size_of, write_json
from fuzzgan.core.settings import Count, Section, Share
from fuzzgan.data.lmdbs import identify, keys_after
from fuzzgan.data.store import PIXELS, StoreWriter, images_in
from fuzzgan.downloads.lsun import lmdb_name
from fuzzgan.downloads.lsun_records import Decoded, decode_in_turn

PROGRESS = "progress.json"
RECORDS_PER_JOB = 64  # Of each class.
SAVE_SECONDS = 2.0


# Raise it whenever decoding gives other pixels.
STORE_VERSION = 1
# LSUN withholds its test labels, so its validation images are our test split.
PARTS = {"known": "train", "test": "val"}


class LsunPrepareSettings(Section):
    side: Annotated[Count, Field(ge=32, le=256)]
    images_per_category: Count | None
    max_undecodable: Annotated[Share, Field(lt=1)]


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
        if images_in(folder, image_bytes) >= progress.images:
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
        closing(StoreWriter(folder, image_bytes)) as store,
        tqdm(desc="decode", total=total, initial=sum(progress.read), mininterval=1) as bar,
    ):
        store.truncate(progress.images)
        saved_at = time.monotonic()
        with closing(_decode_rest(lmdbs, progress, side)) as results:
            for keys, decoded in results:
                store.put(progress.images, decoded.pixels, decoded.labels)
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
                    store.sync()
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


def prepare_lsun(
    folder: Path, downloaded: dict[str, Any], settings: LsunPrepareSettings, root: Path
) -> dict[str, Any]:
    """A manifest of the stores in `folder`. Each is named by all that decides its contents."""
    manifest = {"classes": downloaded["classes"], "side": settings.side, "skipped": {}}
    for part, split in PARTS.items():
        names = [lmdb_name(category, split) for category in downloaded["classes"]]
        lmdbs, digests = {}, []
        for listed in (downloaded["lmdbs"][name] for name in names):
            path = root / listed["path"]
            if not path.exists() or identify(path)["digest"] != listed["digest"]:
                raise FuzzGANError(
                    f"{path} is gone or has changed. Run: dvc repro --force --single-item download"
                )
            cap = settings.images_per_category if part == "known" else None
            lmdbs[path] = min(listed["records"], cap or listed["records"])
            digests.append(listed["digest"])
        recipe = repr((STORE_VERSION, settings.side, digests, list(lmdbs.values())))
        store = f"store-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
        done = build_store(folder / store, lmdbs, settings.side, settings.max_undecodable)
        manifest[part] = {"store": store, "images": done.images}
        manifest["skipped"] |= {
            n: keys for n, keys in zip(names, done.skipped, strict=True) if keys
        }
    return manifest
