"""The default run on photos, through the command and the API."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import timm
import torch
from safetensors.torch import load_file, save_file
from torch import nn

import fuzzgan
from benchmarks.speed.photos import races
from fuzzgan.data.images import from_picture
from fuzzgan.domains.ink import INK
from fuzzgan.searches.conditions.queries import Queries
from fuzzgan.suites.suite import load_suite
from tests import models
from tests.commands import contents, status_of
from tests.users import CLASSES, SUBJECT, write_user

pytestmark = pytest.mark.slow

FRAIL = fuzzgan.Model("net.py:build", "frail.safetensors", 0.1, 0.2)
UNJUDGED = {"oracle.kind": "none"}
OWN = """
import numpy as np
def dim(image, strength):
    return np.uint8(np.asarray(image) * (1 - 0.6 * strength))
"""


@pytest.fixture(scope="module")
def command(backbones):
    backbone = json.dumps(backbones["test_vit"], separators=(",", ":"))
    return f"run {SUBJECT} --set oracle.backbone={backbone} --set oracle.keep=0.5"


@pytest.fixture(scope="module")
def finished(tmp_path_factory, command):
    with chdir(folder := write_user(tmp_path_factory.mktemp("photos"), channels=3)):
        assert status_of(f"{command} --out run") == 0
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "user"))


def page_of(run):
    return Path(run, "report/README.md").read_text("utf-8")


def test_each_test_is_one_photo_under_a_cause_and_can_be_made_again():
    suite = load_suite(Path("run/suite"))
    wrong = set(pd.read_csv("run/report/already_wrong.csv")["image"])
    assert len(set(suite.sources) - wrong) == len(suite.tests) > 10
    assert suite.summary["format_version"] == 2
    for pixels, source, cause in zip(
        suite.tests.pixels, suite.sources, suite.manifest["cause"], strict=True
    ):
        assert re.fullmatch(r"(\w+ -?[\d.]+(%| \w+)(; |$)){1,3}", cause)
        assert torch.equal(from_picture(fuzzgan.remake("run", source, cause)), pixels)
    replayed = fuzzgan.replay("run/suite", FRAIL)
    assert (replayed.accuracy, replayed.failing[0].cause) == (0, suite.manifest["cause"][0])
    assert (
        fuzzgan.measure_coverage(FRAIL, "run/suite").criteria["nc"].total
        == suite.summary["coverage"]
    )


def test_the_report_leads_with_the_finding_and_puts_likely_label_errors_first():
    suite, wrong = load_suite(Path("run/suite")), pd.read_csv("run/report/already_wrong.csv")
    lead = f"{len(suite.tests)} of the {120 - len(wrong)} photos that the model gets right go wrong"
    assert page_of("run").splitlines()[2].startswith(lead)
    assert not re.search(r"<b>|\b(nan|None is not)\b", page_of("run"))
    for link in re.findall(r"]\(([^)#]+)", page_of("run")):
        assert Path("run/report", link).is_file()
    mislabelled = {f"val/{CLASSES[1]}/0.png", f"val/{CLASSES[0]}/1.png"}
    assert mislabelled & set(wrong["image"][wrong["likely_label_error"]])
    assert wrong["likely_label_error"].is_monotonic_decreasing


def test_the_browser_filters_by_cause_and_shows_originals(tab):
    causes, page = load_suite(Path("run/suite")).manifest["cause"], tab("run/report/faults.html")
    page.locator("#cause").select_option(name := causes[0].split()[0])
    shown = page.locator(".look span:not(.faint)").all_text_contents()
    assert shown == [cause for cause in causes if re.search(rf"\b{name} ", cause)]
    assert page.get_by_alt_text("The original").count() == len(shown) < len(causes)


def test_ctrl_c_keeps_what_was_found_and_the_same_command_ends_as_if_unbroken(command, monkeypatch):
    ask = Queries.ask

    def interrupting(self, *arguments):
        if self.count > 1200:
            raise KeyboardInterrupt
        return ask(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Queries, "ask", interrupting)
        assert status_of(f"{command} --out again") == 130
    part, whole = (load_suite(Path(run, "suite")) for run in ("again", "run"))
    assert [] != part.sources == whole.sources[: len(part.tests)]
    assert "stopped at an interruption" in page_of("again")
    Path("again/suite/wrong_labels.csv").write_text(part.files[0])
    assert status_of(f"{command} --out again") == 0
    for folder in ("suite", "report"):
        assert contents(Path("again", folder)) == contents(Path("run", folder))
    assert len(list(Path("again").glob("suite-interrupted-*/wrong_labels.csv"))) == 1


def test_minutes_bound_the_search():
    run = fuzzgan.run(FRAIL, "images", "brief", minutes=1e-9, settings=UNJUDGED)
    assert (run.tests, run.photos) == (0, 0)
    assert "stopped at its limit of minutes" in page_of("brief")


def test_more_tests_under_a_users_own_condition():
    Path("mine.py").write_text(OWN)
    assert status_of("fuzz run --out more --count 3 --conditions mine.py:dim,jpeg") == 0
    suite = load_suite(Path("more"))
    assert {part.split()[0] for cause in suite.manifest["cause"] for part in cause.split("; ")} <= {
        "dim",
        "jpeg",
    }
    again = fuzzgan.remake(
        "run", suite.sources[0], suite.manifest["cause"][0], conditions="mine.py:dim"
    )
    assert (len(suite.tests), from_picture(again).tolist()) == (3, suite.tests.pixels[0].tolist())


def test_a_condition_that_was_an_object_is_asked_for_again():
    dark = fuzzgan.Condition(
        "dark", lambda image, by: image.point(lambda v: v * (1 - by / 100)), 60, "%"
    )
    run = fuzzgan.run(FRAIL, "images", "own", conditions=[dark, "jpeg"], settings=UNJUDGED)
    assert run.finding.startswith(f"{run.tests} of the {run.photos} photos")
    assert "Dark breaks" in run.finding
    with pytest.raises(fuzzgan.FuzzGANError, match="dark was a Python object"):
        fuzzgan.fuzz("own", "more")
    assert fuzzgan.fuzz("own", "more", conditions=dark, count=2).tests == 2


def test_retraining_keeps_the_faults_of_test_photos_back():
    repair = fuzzgan.retrain(
        "run", "w.safetensors", settings={"retrain.learning_rate": 0.01, "retrain.epochs": 2}
    )
    assert repair.tests + repair.fresh_faults == len(load_suite(Path("run/suite")).tests)
    assert repair.before.fresh == 0 < repair.after.fresh
    assert 0 < repair.trained_on < repair.tests


def test_validation_images_alone_are_all_searched_and_judged_by_a_users_referee():
    referee = fuzzgan.Model("net.py:build", "strong.pt")
    run = fuzzgan.run(FRAIL, "images/val", "val", referee=referee)
    assert run.photos + run.already_wrong == 120
    assert run.confirmed == run.tests > 0
    assert fuzzgan.replay(run.suite, referee).accuracy == 1


def test_one_image_of_some_classes_is_tested_unjudged():
    for name in CLASSES[1:]:
        Path("few", name).mkdir(parents=True)
        shutil.copy(min(Path("images/train", name).iterdir()), Path("few", name))
    run = fuzzgan.run(FRAIL, "few", "out", classes=CLASSES, settings={"check.min_lift": -1})
    assert (run.photos + run.already_wrong, run.confirmed) == (2, 0)
    assert "unjudged, because a judge needs 5 images" in page_of("out")


def test_without_labels_the_models_own_answers_stand_in():
    Path("loose").mkdir()
    for file in Path("images/val").rglob("*.png"):
        shutil.copy(file, "loose")
    run = fuzzgan.run(FRAIL, "loose", "out", classes=CLASSES, settings=UNJUDGED)
    assert (run.photos, run.already_wrong) == (120, None)
    assert "get another answer" in run.finding
    assert "own answer on each original is taken for its label" in page_of("out")
    labelled = pd.read_csv("run/report/already_wrong.csv")
    answers = {
        Path(image).name: answer.lstrip("'")
        for image, answer in labelled[["image", "predicted"]].values
    }
    suite = load_suite(run.suite)
    for source, label in zip(suite.sources, suite.manifest["label"], strict=True):
        assert label == answers.get(source) or Path("images/val", label, source).exists()
    with pytest.raises(fuzzgan.FuzzGANError, match="no labels"):
        fuzzgan.retrain("out", "w.safetensors")


def test_imagenets_folders_are_matched_to_a_stock_models_outputs(backbones):
    for name, source in zip(("n01443537", "Tiger_Shark", "cock"), CLASSES, strict=True):
        shutil.copytree(Path("images/val", source), Path("net", name))
    frail = models.plain(3)
    frail.load_state_dict(load_file("frail.safetensors"))
    spread = nn.Linear(3, 1000)
    spread.weight.data, spread.bias.data = torch.zeros(1000, 3), torch.full([1000], -99.0)
    spread.weight.data[[1, 3, 7]], spread.bias.data[[1, 3, 7]] = torch.eye(3), 0
    model = fuzzgan.Model(nn.Sequential(frail, spread), mean=0.1, std=0.2)
    stock = timm.create_model("test_vit")
    stock.head.weight.data[:], stock.head.bias.data[3] = 0, 9  # It reads any photo as one class.
    save_file(stock.state_dict(), "stock.safetensors")
    settings = {"oracle.stock": backbones["test_vit"] | {"weights": "stock.safetensors"}}
    run = fuzzgan.run(model, "net", "out", settings=settings)
    assert set(load_suite(run.suite).manifest["label"]) == {"tiger shark"}
    assert re.search(r"misreads the original \| [1-9]", page_of("out"))
    Path("net/cock").rename("net/crane")
    with pytest.raises(fuzzgan.FuzzGANError, match="more than one: crane"):
        fuzzgan.check(model, "net")


def test_without_a_network_it_says_how_to_go_on(tmp_path):
    variables = os.environ | {
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }
    command = [sys.executable, "-m", "fuzzgan", "run", *SUBJECT.split(), "--out", "offline"]
    done = subprocess.run(command, env=variables, text=True, capture_output=True)
    assert (done.returncode, "--set oracle.kind=none" in done.stderr) == (2, True)
    assert not Path("offline/work/data").exists()


def test_a_model_without_gradients_is_searched_and_not_retrained():
    with Path("net.py").open("a") as code:
        code.write("def build():\n    m = plain(3)\n")
        code.write("    m.register_forward_hook(lambda *a: a[2].detach())\n    return m\n")
    assert fuzzgan.run(FRAIL, "images", "out", settings=UNJUDGED).tests > 10
    with pytest.raises(fuzzgan.FuzzGANError, match="no gradients"):
        fuzzgan.retrain("out", "w.safetensors")


def test_drawings_have_conditions_of_their_own(users_run, monkeypatch, tmp_path):
    monkeypatch.chdir(users_run)
    settings = UNJUDGED | {"rule.search": "conditions", "refereed.steps": 5}
    run = fuzzgan.run(FRAIL, "images", tmp_path / "ink", settings=settings)
    causes = "; ".join(load_suite(run.suite).manifest["cause"]).split("; ")
    assert "stroke" in {cause.split()[0] for cause in causes} <= {c.name for c in INK.conditions}
    assert "refereed.steps will have no effect without --search edit." in run.notes


def test_the_races_fill_their_table(backbones):
    path = Path("run/work/settings/oracle.json")
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"stock": backbones["test_convnext"]})
    )
    rows, third = races(Path("run"), goal=3)
    assert all(re.search(r"\d×", row[1]) for row in rows)
    assert re.search(r"\d% of \d+ tests", third)
