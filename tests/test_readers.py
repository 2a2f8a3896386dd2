"""Whatever bytes a reader gets, it gives a result or a clear error, soon and in little memory."""

import gzip
import struct
import tracemalloc
import zlib
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.lib import format as npy

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import read_params
from fuzzgan.downloads.wheel import to_idx
from fuzzgan.networks.targets import LeNet1
from fuzzgan.networks.weights import load_network, save_network
from fuzzgan.paper.params import check_params
from fuzzgan.paper.study.answers import read_answers
from fuzzgan.reading.selection import ReadingSettings, select_all
from fuzzgan.scoring.samples import Samples, load_samples, save_samples
from fuzzgan.suites.review import load_reviewed
from fuzzgan.suites.saving import save_suite
from fuzzgan.suites.suite import load_suite
from fuzzgan.training import checkpoint
from tests.making import ROOT, decoded, encoded, findings_of
from tests.test_study import CLEAN, KEY

READING = ReadingSettings(
    held_out_share=0.3, validation_share=0.5, max_train=99, max_train_unused=99, max_held_out=99
)
PICTURES = ("png", "jpeg", "bmp", "gif", "tiff", "webp", "ppm")
MEANINGFUL = [b"", b"\0", b"\xff" * 4, b"-", b"9" * 12, b",", b'"', b"\n", b"[", b"null", b"."]
# Where in the file, how many bytes go, and what comes in their place.
DAMAGE = st.lists(
    st.tuples(
        st.integers(0, 150) | st.integers(0, 30_000),
        st.sampled_from([0, 1, 1, 1, 4, 10**6]),
        st.sampled_from(MEANINGFUL) | st.binary(min_size=1, max_size=1),
    ),
    min_size=1,
    max_size=3,
)


def read_data(path):
    return decoded(select_all(path, None, READING), (3, 8, 8))


def zipped(path, **members):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.npy", content)
    return path


@pytest.fixture
def readers(tmp_path, data, target, compute):
    """Each file that is damaged in turn, and what reads it."""
    images, at = data.test[:3], tmp_path.joinpath
    grey, labels = images.pixels[:, 0].numpy(), images.labels.numpy()
    for folder in ("idx", "gz", "answers", *(f"{kind}/a" for kind in PICTURES)):
        at(folder).mkdir(parents=True)
    for name, array in (("images-idx3-ubyte", grey), ("labels-idx1-ubyte", labels)):
        at("idx", name).write_bytes(to_idx(array))
        at("gz", f"{name}.gz").write_bytes(gzip.compress(to_idx(array)))
    np.savez_compressed(at("a.npz"), x=grey, y=labels)
    np.save(at("x.npy"), grey / 255)
    np.save(at("y.npy"), labels)
    for kind in PICTURES:
        at(kind, "a", f"0.{kind}").write_bytes(encoded(images.pixels[0], kind))
    at("a.csv").write_text("path,label,split\npng/a/0.png,a,train\nbmp/a/0.bmp,b,val\n")
    save_suite(at("suite"), findings_of(images, target), target, data.classes, {})
    at("list.csv").write_text("suite,file\n,a/000000.png\n")
    at("answers/a.csv").write_text(CLEAN)
    at("params.yaml").write_bytes((ROOT / "params.yaml").read_bytes().partition(b"\nlsun:")[0])
    save_network(target.network, at("net.safetensors"))
    save_samples(Samples(images, images, images), at("samples.safetensors"))
    saving = replace(compute, checkpoint=at("state.pt"))
    checkpoint.save(saving, 1, [], [small := torch.nn.Linear(2, 2)])

    def members():
        return read_data(zipped(at("b.npz"), **{n: at(f"{n}.npy").read_bytes() for n in "xy"}))

    return {
        "idx/images-idx3-ubyte": lambda: read_data(at("idx")),
        "idx/labels-idx1-ubyte": lambda: read_data(at("idx")),
        "gz/images-idx3-ubyte.gz": lambda: read_data(at("gz")),
        "a.npz": lambda: read_data(at("a.npz")),
        "x.npy": members,
        "y.npy": members,
        **{f"{kind}/a/0.{kind}": lambda kind=kind: read_data(at(kind)) for kind in PICTURES},
        "a.csv": lambda: read_data(at("a.csv")),
        "suite/summary.json": lambda: load_suite(at("suite")),
        "suite/manifest.csv": lambda: load_suite(at("suite")),
        "suite/a/000000.png": lambda: load_suite(at("suite")),
        "list.csv": lambda: load_reviewed(at("suite"), [at("list.csv")]),
        "answers/a.csv": lambda: read_answers(at("answers"), KEY),
        "params.yaml": lambda: check_params(read_params(at("params.yaml"))),
        "net.safetensors": lambda: load_network(LeNet1, at("net.safetensors"), compute),
        "samples.safetensors": lambda: load_samples(at("samples.safetensors")),
        "state.pt": lambda: checkpoint.resume(saving, [small]),
    }


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(DAMAGE)
def test_damaged_bytes_give_a_result_or_a_clear_error(readers, tmp_path, damage):
    for name, read in readers.items():
        content = bytearray(whole := (tmp_path / name).read_bytes())
        for place, length, other in damage:
            start = place % (len(content) + 1)
            content[start : start + length] = other
        (tmp_path / name).write_bytes(content)
        try:
            with suppress(FuzzGANError):
                read()
        finally:
            (tmp_path / name).write_bytes(whole)


def test_the_undamaged_files_read(readers):
    assert all(read() for read in readers.values())


def header(shape, kind="u1", fortran=False):
    fields = {"descr": kind, "fortran_order": fortran, "shape": shape}
    npy.write_array_header_1_0(file := BytesIO(), fields)
    return file.getvalue()


def png_claiming(side):
    content = bytearray(encoded(torch.zeros(3, 1, 1, dtype=torch.uint8), "png"))
    content[16:24] = struct.pack(">2I", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return content


def idx_bomb(folder, shape, end=""):
    pack = gzip.compress if end else bytes
    head = struct.pack(">4I", 0x803, *shape)
    (folder / f"images-idx3-ubyte{end}").write_bytes(pack(head + bytes(1000)))
    labels = struct.pack(">2I", 0x801, shape[0]) + bytes(min(shape[0], 10**7))
    (folder / f"labels-idx1-ubyte{end}").write_bytes(pack(labels))
    return folder


def picture_bomb(folder, side):
    (folder / "a").mkdir()
    (folder / "a/0.png").write_bytes(png_claiming(side))
    return folder


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("bomb", "message"),
    [
        (lambda at: idx_bomb(at, (2**32 - 1, 28, 28)), "cut short"),
        (lambda at: idx_bomb(at, (2, 2**31, 2**31)), "cut short"),
        (lambda at: idx_bomb(at, (10**7, 999, 999), ".gz"), "cut short"),
        (lambda at: zipped(at / "a.npz", x=header((9, 10**6, 10**6)), y=header((9,))), "cut short"),
        (lambda at: zipped(at / "a.npz", x=header((9, 9, -9)), y=header((9,))), "no images"),
        (
            lambda at: zipped(at / "a.npz", x=header((1, 2, 2)), y=header((1,), "U500000000")),
            "cut short",
        ),
        (
            lambda at: zipped(
                at / "a.npz", x=header((3 * 10**7, 1, 1)) + bytes(3 * 10**7), y=header((1,))
            ),
            "more rows than the limit",
        ),
        (lambda at: picture_bomb(at, 10_000), "more than 50,000,000 pixels"),
        (lambda at: picture_bomb(at, 2**30), "exceeds limit"),
    ],
)
def test_a_bomb_is_refused_before_it_is_read(tmp_path, bomb, message):
    path = bomb(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(FuzzGANError, match=message):
            read_data(path)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("in_summary", [False, True])
def test_a_bomb_in_a_suite_is_refused(readers, tmp_path, in_summary):
    (tmp_path / "suite/a/000000.png").write_bytes(png_claiming(10_000))
    if in_summary:
        text = (summary := tmp_path / "suite/summary.json").read_text()
        summary.write_text(text.replace(" 13,", " 10000,").replace(" 18\n", " 10000\n"))
    with pytest.raises(FuzzGANError, match="pixels" if in_summary else "another size"):
        load_suite(tmp_path / "suite")
