import struct

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import atomic
from fuzzgan.data.datasets import SplitSettings, load_mnist, parse_idx
from fuzzgan.data.idx import FILES
from fuzzgan.data.images import pixel_statistics, to_float, to_pixels
from tests.making import checksums, idx_files, stripes


def test_idx_by_hand():
    content = b"\0\0\x08\x02" + struct.pack(">2I", 2, 3) + bytes(range(6))
    assert parse_idx(content).tolist() == [[0, 1, 2], [3, 4, 5]]


@given(st.integers(0, 21))
def test_a_cut_idx_file_is_refused(length):
    content = b"\0\0\x08\x02" + struct.pack(">2I", 2, 5) + bytes(10)
    with pytest.raises(FuzzGANError):
        parse_idx(content[:length])


@pytest.fixture
def stored(tmp_path):
    files = idx_files(train=20, test=8)
    for part, content in files.items():
        (tmp_path / FILES[part]).write_bytes(content)
    return tmp_path, checksums(files)


def test_validation_is_the_end_of_the_training_file(stored):
    data = load_mnist(*stored, SplitSettings(train=12, validation=5, test=8))
    known = stripes(20, (1, 12, 12), 4)
    assert torch.equal(data.train.pixels, known.pixels[:12])
    assert torch.equal(data.validation.pixels, known.pixels[15:])
    assert data.classes == ["0", "1", "2", "3"]


def test_splits_may_not_overlap(stored):
    with pytest.raises(FuzzGANError, match="There are 20"):
        load_mnist(*stored, SplitSettings(train=16, validation=5, test=8))


def test_damaged_data_is_noticed_when_read(stored):
    (stored[0] / FILES["test_labels"]).write_bytes(b"")
    with pytest.raises(FuzzGANError, match="missing or damaged"):
        load_mnist(*stored, SplitSettings(train=12, validation=5, test=8))


def test_pixels_survive_conversion():
    levels = torch.arange(256, dtype=torch.uint8)
    assert torch.equal(to_pixels(to_float(levels)), levels)
    assert to_pixels(torch.tensor([-0.2, 0.5, 1.3])).tolist() == [0, 128, 255]


def test_pixel_statistics(data):
    values = data.train.pixels.numpy() / 255
    assert pixel_statistics(data.train.pixels) == pytest.approx((values.mean(), values.std()))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")

    def fail():
        with atomic(path) as scratch:
            scratch.write_text("ne")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
