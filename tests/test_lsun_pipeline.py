"""LSUN through real DVC: tiny archives, made here and served on loopback."""

import re

import pytest
import yaml

from benchmarks.lsun_archives import pack, serving
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.settings import read_params
from fuzzgan.networks.targets import Vgg11
from fuzzgan.networks.weights import load_network
from fuzzgan.suites.suite import load_suite
from tests.making import ROOT, encoded, stripes, with_backbones
from tests.projects import call, make_project, stages_run

pytestmark = pytest.mark.slow

CATEGORIES = ["hall", "dining_room", "pier"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, backbones):
    folder = tmp_path_factory.mktemp("lsun") / "project"
    mirror, archives = folder.parent / "mirror", {}
    for split, count in (("train", 330), ("val", 30)):
        images = stripes(count, (3, 40, 52), len(CATEGORIES))
        for label, category in enumerate(CATEGORIES):
            kind = "WEBP" if label else "JPEG"
            records = [encoded(pixels, kind) for pixels in images.pixels[images.labels == label]]
            records += [b"damaged"] * (category == "pier" and split == "train")
            archives[name] = pack(mirror / "lsun", name := f"{category}_{split}_lmdb", records)
    params = with_backbones(read_params(ROOT / "params.yaml"), backbones) | {"device": "cpu"}
    params["lsun"]["download"] |= {"categories": CATEGORIES, "archives": archives}
    params["lsun"]["download"]["address"] = "http://127.0.0.1:1/"
    params["lsun"]["prepare"] |= {"side": 32, "images_per_category": None}
    make_project(folder, params)
    for command in ("git add .", "git commit --no-gpg-sign -m start"):
        call(folder, command)
    with serving(mirror) as address:
        call(folder, "dvc exp run -S subjects=[lsun] -S budget=smoke", mirror=address)
    return folder


def test_both_subjects_get_the_same_stages_tables_and_figures(finished):
    def outline(project, run):
        report = project / "reports" / run
        stages = yaml.safe_load((project / "dvc.lock").read_text())["stages"]
        return (
            {name.replace(run, "") for name in stages if run in name},
            re.findall(r"^##+ .*", (report / "README.md").read_text("utf-8"), re.MULTILINE),
            {path.relative_to(report) for path in report.rglob("*")},
        )

    assert (ours := outline(finished, "lsun-smoke")) == outline(ROOT, "mnist-quick")
    assert len(ours[0]) > 20


def test_other_photos_are_never_called_lsun(finished):
    first = (finished / "reports/README.md").read_text("utf-8")
    assert re.findall(r"^## (.*),", first, re.MULTILINE) == ["VGG-11 on a stand-in for LSUN"]
    page = (finished / "reports/lsun-smoke/README.md").read_text("utf-8")
    assert r"skipped in pier\_train\_lmdb: 1." in page
    assert not re.search(r"\b(nan|None)\b", page)


def test_a_saved_colour_suite_fails_the_saved_target(finished, compute):
    folder = finished / "artifacts/lsun-smoke"
    network = load_network(Vgg11, folder / "weights/target.safetensors", compute)
    suite = load_suite(folder / "suite-paper")
    assert len(suite.tests) > 0
    assert suite.summary["classes"] == CATEGORIES
    predicted = WhiteBox(network, network.layers, network.shape).predict(suite.tests.pixels)
    assert predicted.tolist() == suite.predicted.tolist()
    assert (predicted != suite.tests.labels).all()


def test_dvc_holds_none_of_the_data_and_a_second_run_does_nothing(finished):
    lock = yaml.safe_load((finished / "dvc.lock").read_text())["stages"].values()
    tracked = {each["path"] for stage in lock for each in stage.get("deps", []) + stage["outs"]}
    assert not [path for path in tracked if path.startswith("data")]
    assert stages_run(call(finished, "dvc repro")) == set()


def test_both_subjects_fit_in_one_pipeline(finished, tmp_path):
    params = read_params(finished / "params.yaml") | {"subjects": ["mnist", "lsun"]}
    make_project(project := tmp_path / "project", params)
    assert {"report@mnist-smoke", "report@lsun-smoke"} <= {
        *re.findall(r"[\w@-]+", call(project, "dvc dag --dot"))
    }
