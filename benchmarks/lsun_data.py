"""Memory and speed of preparing and reading LSUN's format, at one size and at ten times that."""

import multiprocessing
import os
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import chdir, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from PIL import Image

from benchmarks.lsun_archives import write_lmdb
from benchmarks.stand_in import photos_by_class
from fuzzgan.core.errors import guarded
from fuzzgan.downloads.lsun import lmdb_name
from fuzzgan.downloads.lsun_store import build_store
from fuzzgan.paper.report.published import PUBLISHED
from fuzzgan.report.markdown import table

CATEGORIES = PUBLISHED["lsun"].categories
STORED_SIDE, SIDE, BATCH = 256, 64, 128


def _as_lsun_stores_it(content: bytes) -> bytes:
    with Image.open(BytesIO(content)) as image, BytesIO() as encoded:
        image.resize((STORED_SIDE * 4 // 3, STORED_SIDE)).save(encoded, "JPEG", quality=75)
        return encoded.getvalue()


def _prepare(folder: Path, each: int) -> float:
    started = time.perf_counter()
    lmdbs = {folder / lmdb_name(name, "train"): each for name in CATEGORIES}
    build_store(folder / "store", lmdbs, SIDE, 0)
    return time.perf_counter() - started


def _our_epoch(folder: Path, each: int) -> float:
    import torch

    from fuzzgan.core.compute import Compute
    from fuzzgan.data.datasets import open_store
    from fuzzgan.training.batches import Batches

    images = open_store(folder / "store", each * len(CATEGORIES), (3, SIDE, SIDE))
    started = time.perf_counter()
    batches = Batches(images, BATCH, Compute(torch.device("cpu"), seed=0))
    for step in range(batches.per_epoch):
        batches[step]
    return time.perf_counter() - started


def _torchvision_epoch(folder: Path, workers: int) -> float:
    from torch.utils.data import DataLoader
    from torchvision import datasets, transforms

    steps = [transforms.Resize(SIDE), transforms.CenterCrop(SIDE), transforms.ToTensor()]
    with chdir(folder):  # It writes its key cache into the working directory.
        classes = [f"{name}_train" for name in CATEGORIES]
        reader = datasets.LSUN(folder, classes, transforms.Compose(steps))
    context = "fork" if workers else None  # Its lmdbs cannot be pickled.
    options: dict[str, Any] = {"num_workers": workers, "multiprocessing_context": context}
    started = time.perf_counter()
    for _ in DataLoader(reader, BATCH, shuffle=True, drop_last=True, **options):
        pass
    return time.perf_counter() - started


def _send(pipe: Any, job: Callable[[Path, int], float], folder: Path, number: int) -> None:
    pipe.send(job(folder, number))


def _measure(job: Callable[[Path, int], float], folder: Path, number: int) -> tuple[float, float]:
    """In a new process: seconds, and the peak megabytes that it and its workers own.

    Pages of mapped files are not counted, since the system takes those back when it needs room.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process, peak = context.Process(target=_send, args=(theirs, job, folder, number)), 0
    process.start()
    theirs.close()
    parent = psutil.Process(process.pid)
    while not ours.poll(0.05):
        with suppress(psutil.Error):
            uses = [each.memory_info() for each in (parent, *parent.children(recursive=True))]
            peak = max(peak, sum(use.rss - use.shared for use in uses))
    seconds = ours.recv()
    process.join()
    return seconds, peak / 1e6


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a tar of CLASS/NAME.jpg")
    parser.add_argument("--images", type=int, default=2000, help="a category, at the smaller size")
    arguments = parser.parse_args()
    photos = [photo for found in photos_by_class(arguments.photos).values() for photo in found]
    records, rows = [_as_lsun_stores_it(photo) for photo in photos[:: len(photos) // 500 + 1]], []
    for each in (arguments.images, 10 * arguments.images):
        with TemporaryDirectory() as scratch:
            folder, total = Path(scratch), each * len(CATEGORIES)
            for name in CATEGORIES:
                repeated = (records[number % len(records)] for number in range(each))
                write_lmdb(folder / lmdb_name(name, "train"), repeated)
            (decoding, decoding_peak), (ours, peak) = (
                _measure(job, folder, each) for job in (_prepare, _our_epoch)
            )
            theirs = min(
                _measure(_torchvision_epoch, folder, n)[0] for n in (0, os.cpu_count() or 1)
            )
        rows.append(
            [
                *(f"{n:,.0f}" for n in (total, total / decoding, decoding_peak, peak)),
                *(f"{total / seconds:,.0f}" for seconds in (ours, theirs)),
                f"{theirs / ours:.0f}×",
            ]
        )
    memory = ["Decoding, MB", "An epoch, MB"]
    print(
        table(
            ["Images", "Decoded a second", *memory, "Ours a second", "torchvision", "Ratio"], rows
        )
    )


if __name__ == "__main__":
    guarded(main)
