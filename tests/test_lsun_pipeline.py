"""Both subjects through real DVC: tiny LSUN archives, made here and served on loopback."""

import re

import pytest
import yaml

from benchmarks.lsun_archives import pack, serving
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.networks.vgg import Vgg11
from fuzzgan.networks.weights import load_network
from fuzzgan.settings import read_params
from fuzzgan.target.model import Target
from tests.making import ROOT, checksums, encoded, idx_files, stripes, with_backbones, write_mirror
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
    write_mirror(mirror, files := idx_files(train=2200, test=300))
    params = with_backbones(read_params(ROOT / "params.yaml"), backbones) | {"device": "cpu"}
    params["mnist"]["download"] |= {"md5": checksums(files), "mirrors": [], "wheel": None}
    params["lsun"]["download"] |= {"categories": CATEGORIES, "archives": archives}
    params["lsun"]["download"]["address"] = "http://127.0.0.1:1/"
    params["lsun"]["prepare"] |= {"side": 32, "images_per_category": None}
    make_project(folder, params)
    for command in ("git add .", "git commit --no-gpg-sign -m start"):
        call(folder, command)
    with serving(mirror) as address:
        call(folder, "dvc exp run -S subjects=[mnist,lsun] -S budget=smoke", mirror=address)
    return folder


def test_both_subjects_get_the_same_stages_tables_and_figures(finished):
    def outline(subject):
        report = finished / f"reports/{subject}-smoke"
        stages = yaml.safe_load((finished / "dvc.lock").read_text())["stages"]
        return (
            {name.replace(subject, "") for name in stages if subject in name},
            re.findall(r"^##+ .*", (report / "README.md").read_text("utf-8"), re.MULTILINE),
            {path.relative_to(report) for path in report.rglob("*")},
        )

    assert outline("lsun") == outline("mnist")
    assert len(outline("lsun")[0]) > 20


def test_other_photos_are_never_called_lsun(finished):
    first = (finished / "reports/README.md").read_text("utf-8")
    assert re.findall(r"^## (.*),", first, re.MULTILINE) == [
        "LeNet-1 on MNIST",
        "VGG-11 on a stand-in for LSUN",
    ]
    page = (finished / "reports/lsun-smoke/README.md").read_text("utf-8")
    assert r"skipped in pier\_train\_lmdb: 1." in page
    assert not re.search(r"\b(nan|None)\b", page)


def test_a_saved_colour_suite_fails_the_saved_target(finished, compute):
    folder = finished / "artifacts/lsun-smoke"
    network = load_network(Vgg11, folder / "weights/target.safetensors", compute)
    suite = load_suite(folder / "suite-paper")
    assert len(suite.tests) > 0
    assert suite.summary["classes"] == CATEGORIES
    predicted = Target(network, network.layers, network.shape).predict(suite.tests.pixels)
    assert predicted.tolist() == suite.predicted.tolist()
    assert (predicted != suite.tests.labels).all()


def test_dvc_holds_none_of_the_data_and_a_second_run_does_nothing(finished):
    lock = yaml.safe_load((finished / "dvc.lock").read_text())["stages"].values()
    tracked = {each["path"] for stage in lock for each in stage.get("deps", []) + stage["outs"]}
    assert not [path for path in tracked if path.startswith("data")]
    assert stages_run(call(finished, "dvc repro")) == set()
