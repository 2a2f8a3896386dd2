import shutil

import numpy as np
import pytest
import torch

from benchmarks.referee import describe_share, read_ratings
from fuzzgan.core.errors import FuzzGANError

TABLE = (
    "ID,Expected,ASS 1,ASS 2\na,5,Digit 5,Digit 5\nb,5,Digit 5,Not a digit\nc,3,Digit 3,Digit 3\n"
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rated" / "images").mkdir(parents=True)
    for name, value in {"a": -0.2, "b": 0.2, "c": 1.2}.items():
        np.save(
            tmp_path / "rated" / "images" / f"{name}.npy", np.full((1, 2, 2, 1), value, np.float32)
        )
    (tmp_path / "rated" / "survey.csv").write_text(TABLE)
    return tmp_path / "rated"


@pytest.mark.parametrize("table", [TABLE, "\ufeff" + TABLE.replace(",", ";") + ";;;\n"])
def test_ratings_from_a_folder_or_an_archive(folder, table):
    (folder / "survey.csv").write_text(table, "utf-8")
    shutil.make_archive(folder, "gztar", folder)
    for source in (folder, folder.with_suffix(".tar.gz")):
        images, agreed = read_ratings(source, (1, 2, 2))
        assert images.pixels[:, 0, 0, 0].tolist() == [0, 51, 255]
        assert images.labels.tolist() == [5, 5, 3]
        assert agreed.tolist() == [True, False, True]


def test_a_missing_image_is_named(folder):
    (folder / "images" / "b.npy").unlink()
    with pytest.raises(FuzzGANError, match="'b'"):
        read_ratings(folder, (1, 2, 2))


def test_describe_share():
    assert describe_share(torch.arange(100) < 50) == "50 of 100, 50.0% (40.4 to 59.6)"
