"""Lists of wrong labels, as people save and type them."""

import pytest
import torch

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.suites.review import load_reviewed
from fuzzgan.suites.saving import save_suite
from fuzzgan.suites.suite import load_suite
from tests.making import findings_of


@pytest.fixture
def suite(tmp_path, data, target):
    save_suite(tmp_path / "s", findings_of(data.test[:4], target), target, ["-a", "b", "é"], {})
    return load_suite(tmp_path / "s")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("suite,file\r\nID,'-a/000000.png\r\nID,%C3%A9/000002.png\r\n", "utf-8"),
        ("File;Why;Suite\n-a/000000.png;flou é;ID\n%C3%A9\\000002.png;;\n;;\n", "cp1252"),
        ("file\tnote\n-a/000000.png\n%C3%A9/000002.png\n-a/000000.png\n", "utf-16"),
        ("-a/000000.png\n%C3%A9/000002.png", "utf-8-sig"),
    ],
)
def test_a_list_leaves_its_tests_out(suite, tmp_path, text, encoding):
    (tmp_path / "l.csv").write_bytes(text.replace("ID", suite.summary["id"]).encode(encoding))
    kept, left_out = load_reviewed(suite.folder, [tmp_path / "l.csv"])
    assert left_out == ["%C3%A9/000002.png", "-a/000000.png"]
    assert kept.files == ["b/000001.png", "-a/000003.png"]
    assert torch.equal(kept.tests.pixels, suite.tests.pixels[1::2])
    assert kept.predicted.tolist() == [2, 1]


def test_every_list_in_the_suites_folder_counts(suite):
    for name, row in (("wrong_labels.csv", 0), ("wrong_labels (1).csv", 1), ("other.csv", 2)):
        (suite.folder / name).write_text(suite.files[row])
    assert load_reviewed(suite.folder, [])[0].files == suite.files[2:]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("suite,file\ns0,b/000001.png", "Line 2 .* is for the suite s0"),
        ("file\nb/000009.png", "no test 'b/000009.png'"),
        ("", "headings file"),
        ("-a/000000.png\nb/000001.png\n%C3%A9/000002.png\n-a/000003.png", "Every test"),
    ],
)
def test_a_list_that_does_not_fit_is_refused(suite, text, message):
    (suite.folder / "wrong_labels.csv").write_text(text)
    with pytest.raises(FuzzGANError, match=message):
        load_reviewed(suite.folder, [])
