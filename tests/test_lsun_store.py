import shutil
import subprocess
import sys
import time
from io import BytesIO

import lmdb
import psutil
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision.transforms import functional as vision

from benchmarks.lsun_archives import write_lmdb
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.datasets import SplitSettings, load_lsun
from fuzzgan.data.lmdbs import identify, keys_after
from fuzzgan.data.store import LABELS, PIXELS
from fuzzgan.downloads.lsun_records import decode
from fuzzgan.downloads.lsun_store import PROGRESS, LsunPrepareSettings, build_store, prepare_lsun
from tests.making import ROOT, encoded


def flat(*colour):
    return torch.tensor(colour, dtype=torch.uint8).view(3, 1, 1).expand(3, 40, 50).contiguous()


def numbered(label, count):
    """Red tells the class, and green which image it is."""
    return [encoded(flat(100 * label, n, 7), "WEBP", lossless=True) for n in range(count)]


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
@pytest.mark.parametrize("size", [(256, 384), (384, 256)])
def test_decoding_agrees_with_torchvisions_resize_and_crop(kind, size):
    smooth = vision.resize(torch.rand(3, 5, 5), size)
    content = encoded((smooth * 255).to(torch.uint8), kind)
    expected = vision.pil_to_tensor(
        vision.center_crop(vision.resize(Image.open(BytesIO(content)), 64), 64)
    )
    ours = torch.frombuffer(bytearray(decode(content, 64)), dtype=torch.uint8).view(3, 64, 64)
    assert (ours.float() - expected).abs().mean() < 1.5


@pytest.mark.parametrize("mode", ["L", "CMYK"])
def test_grey_and_cmyk_jpegs_become_rgb(mode):
    Image.new("RGB", (40, 40), (90, 90, 90)).convert(mode).save(file := BytesIO(), "JPEG")
    assert list(decode(file.getvalue(), 32)) == pytest.approx([90] * 3 * 32 * 32, abs=1)


@given(st.sampled_from(["JPEG", "WEBP"]), st.integers(0, 300), st.binary(max_size=8))
def test_a_damaged_record_never_raises(kind, place, junk):
    content = encoded(torch.randint(256, (3, 40, 40), dtype=torch.uint8), kind)
    assert decode(content[:place], 32) is None
    result = decode(content[:place] + junk + content[place + len(junk) :], 32)
    assert result is None or len(result) == 3 * 32 * 32


@pytest.fixture
def prepare(tmp_path):
    contents = {
        "a_train_lmdb": [*numbered(0, 150), b"", b"no image"],
        "b_train_lmdb": numbered(1, 70),
        "a_val_lmdb": numbered(0, 3),
        "b_val_lmdb": numbered(1, 3),
    }
    for name, records in contents.items():
        write_lmdb(tmp_path / name, records)
    lmdbs = {name: {"path": name, **identify(tmp_path / name)} for name in contents}

    def run(**changes):
        settings = {"side": 32, "images_per_category": None, "max_undecodable": 0.02} | changes
        downloaded = {"classes": ["a", "b"], "lmdbs": lmdbs}
        return prepare_lsun(
            tmp_path / "data", downloaded, LsunPrepareSettings(**settings), tmp_path
        )

    return run


def test_every_good_record_arrives_once_with_its_label(prepare, tmp_path):
    manifest = prepare()
    data = load_lsun(
        tmp_path / "data", manifest, SplitSettings(train=None, validation=20, test=None)
    )
    assert [len(data.train), len(data.validation), len(data.test)] == [200, 20, 6]
    both = data.train + data.validation
    assert torch.equal(both.pixels[:, 0, 0, 0], 100 * both.labels)
    found = sorted(map(tuple, both.pixels[:, :, 9, 9].tolist()))
    assert found == [(0, n, 7) for n in range(150)] + [(100, n, 7) for n in range(70)]
    assert 9 <= data.validation.labels.sum() <= 11
    with lmdb.open(str(tmp_path / "a_train_lmdb")) as environment, environment.begin() as reader:
        skipped = {reader.get(key.encode()) for key in manifest["skipped"]["a_train_lmdb"]}
    assert skipped == {b"", b"no image"}


def test_a_cap_makes_another_store_and_a_finished_one_is_reused(prepare, tmp_path):
    capped = prepare(images_per_category=10, max_undecodable=0.5)
    assert capped["known"]["images"] + len(capped["skipped"].get("a_train_lmdb", [])) == 20
    pixels = tmp_path / "data" / capped["test"]["store"] / PIXELS
    written = pixels.stat().st_mtime_ns
    whole = prepare()
    assert whole["known"]["store"] != capped["known"]["store"]
    assert (whole["test"], pixels.stat().st_mtime_ns) == (capped["test"], written)


def test_many_bad_records_stop_it(prepare):
    with pytest.raises(FuzzGANError, match=r"2 of 152 records in .*a_train_lmdb.*: [0-9a-f]{40}"):
        prepare(max_undecodable=0.01)


def test_an_lmdb_that_changed_is_noticed(prepare, tmp_path):
    key = keys_after(tmp_path / "b_train_lmdb", b"", 9)[-1]
    with (
        lmdb.open(str(tmp_path / "b_train_lmdb")) as environment,
        environment.begin(write=True) as writer,
    ):
        writer.put(key, numbered(2, 1)[0])
    with pytest.raises(FuzzGANError, match="b_train_lmdb is gone or has changed"):
        prepare()


def test_a_damaged_store_is_named_and_then_rebuilt(prepare, tmp_path):
    manifest, split = prepare(), SplitSettings(train=None, validation=4, test=None)
    pixels = tmp_path / "data" / manifest["known"]["store"] / PIXELS
    whole = pixels.read_bytes()
    pixels.write_bytes(whole[:5000])
    with pytest.raises(FuzzGANError, match="missing or damaged"):
        load_lsun(tmp_path / "data", manifest, split)
    assert (prepare(), pixels.read_bytes()) == (manifest, whole)


KILLED = """
import os, sys, time
from pathlib import Path
from fuzzgan.downloads import lsun_store as store
store.SAVE_SECONDS, save = 0, store.write_json
def save_once(path, value):
    if path.exists():  # The second job's pixels are on disk, and not yet counted.
        (path.parent / "stalled").touch()
        time.sleep(60)
    save(path, value)
store.write_json = save_once
store.build_store(Path(sys.argv[1]), {Path(sys.argv[2]): 152}, 32, 0.5)
"""


@pytest.mark.usefixtures("prepare")
def test_a_kill_resumes_to_the_same_bytes_and_leaves_no_workers(tmp_path):
    source, killed = tmp_path / "a_train_lmdb", tmp_path / "killed"
    with subprocess.Popen([sys.executable, "-c", KILLED, killed, source], cwd=ROOT) as process:
        while process.poll() is None and not (killed / "stalled").exists():
            time.sleep(0.02)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert workers
    _, alive = psutil.wait_procs(workers, timeout=3)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    build_store(tmp_path / "whole", {source: 152}, 32, 0.5)
    shutil.copytree(killed, tmp_path / "marked")
    with (tmp_path / "marked" / PIXELS).open("r+b") as file:
        file.write(b"kept")
    for folder in (killed, tmp_path / "marked"):
        build_store(folder, {source: 152}, 32, 0.5)
    for name in (PIXELS, LABELS, PROGRESS):
        assert (killed / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    assert (tmp_path / "marked" / PIXELS).read_bytes()[:4] == b"kept"
