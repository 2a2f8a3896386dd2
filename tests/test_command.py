"""The command and the API, from one small run on a user's own model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
import timm
import torch
from junitparser import JUnitXml
from safetensors.torch import load_file, save_file

import fuzzgan
from fuzzgan.networks.targets import LeNet1
from fuzzgan.networks.weights import build, fingerprint, save_network
from fuzzgan.repair.mending import Workshop
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.models import Target
from fuzzgan.steps.runs import open_run
from fuzzgan.suites.suite import load_suite, row_digests
from tests import models
from tests.browsers import download
from tests.commands import contents, status_of
from tests.making import ROOT
from tests.users import CLASSES, MODEL, NORMALISED, RUN, SHAPE, SMALL, SUBJECT, write_user

pytestmark = pytest.mark.slow


def users_model(weights):
    model = models.plain(channels=1)
    model.load_state_dict(load_file(weights))
    return model


def answers(model, pixels):
    return torch.cat([model((image[None] / 255 - 0.1) / 0.2).argmax(1) for image in pixels])


def test_the_suite_fails_the_users_own_model_one_image_at_a_time(users_run):
    suite = load_suite(users_run / "run/suite")
    predicted = answers(users_model(users_run / "frail.safetensors"), suite.tests.pixels)
    assert (len(suite.tests), suite.summary["classes"]) == (20, CLASSES)
    assert predicted.tolist() == suite.predicted.tolist()
    assert (predicted != suite.tests.labels).all()


def test_tests_start_from_held_out_images_that_the_model_gets_right(users_run):
    wrong = set(pd.read_csv(users_run / "run/report/already_wrong.csv")["image"])
    suite = load_suite(users_run / "run/suite")
    assert wrong >= {f"val/{CLASSES[1]}/0.png", f"val/{CLASSES[0]}/1.png"}
    assert wrong.isdisjoint(suite.sources)
    for source, label in zip(suite.sources, suite.tests.labels, strict=True):
        assert source.startswith(f"val/{CLASSES[label]}/")


def test_the_report_names_the_start_and_keeps_names_as_text(users_run):
    page = (users_run / "run/report/README.md").read_text("utf-8")
    assert "edits of real, held-out images**, because the smallest class has 100" in page
    assert r"| mid\|dle |" in page
    assert "<b>" not in page
    assert (users_run / "run/report/figures/faults.png").stat().st_size


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        (f"check {SUBJECT}", "1x12x18, mean 0.1, std 0.2"),
        (f"replay run/suite {MODEL} --min-accuracy 0", "0 of 20 tests are fixed"),
        (f"coverage {MODEL} --data images/val", "KMNC was not run"),
        ("fuzz run --count 3 --out more", "3 distinct, confirmed faults"),
        ("retrain run --out w.safetensors --set retrain.epochs=1", "Unseen corruptions"),
    ],
)
def test_each_command_speaks_to_a_person(call, capsys, command, phrase):
    assert status_of(command) == 0
    assert phrase in capsys.readouterr().out


def test_replay_is_a_gate(call):
    same = call(f"replay run/suite {MODEL} --min-accuracy 0.01 --junit same.xml", status=1)
    assert (same["accuracy"], same["same_model"], same["std"]) == (0, True, [0.2])
    other = call("replay run/suite --model net.py:build --weights strong.pt --junit other.xml")
    assert other["fixed"]
    assert not other["same_model"]
    for name, result in (("same.xml", same), ("other.xml", other)):
        (cases,) = JUnitXml.fromfile(name)
        assert cases.tests == 20
        assert {c.name for c in cases if not c.is_passed} == {
            unquote(test["file"]) for test in result["failing"]
        }


def test_retraining_repairs_and_its_weights_load_into_the_users_model(call):
    before = Path("frail.safetensors").read_bytes()
    result = call("retrain run --out repaired.safetensors")
    tests = load_suite(Path("run/suite")).tests
    right = answers(users_model("repaired.safetensors"), tests.pixels) == tests.labels
    assert result["before"]["suite"] == result["before"]["fresh"] == 0
    assert result["after"]["suite"] == pytest.approx(right.double().mean())
    assert result["improved"]
    assert min(result["after"]["suite"], result["after"]["fresh"]) > 0.7
    assert result["after"]["clean"] >= result["before"]["clean"]
    call("replay run/suite --model net.py:build --weights repaired.safetensors --min-accuracy 0.8")
    assert "new file" in call("retrain run --out frail.safetensors", status=2)["error"]
    assert Path("frail.safetensors").read_bytes() == before


def test_tests_marked_in_the_browser_are_left_out_of_replay_and_retrain(call, tab, monkeypatch):
    suite, page = load_suite(Path("run/suite")), tab("run/report/faults.html")
    marked = [suite.files[2], suite.files[7]]
    for file in marked:
        page.get_by_title(file).press("m")
    listed = download(page, "Save wrong labels (2)", Path())
    result = call(f"replay run/suite {MODEL} --wrong-labels {listed} --junit j.xml")
    assert (result["tests"], result["left_out"]) == (18, sorted(marked))
    assert {test["file"] for test in result["failing"]} == set(suite.files) - set(marked)
    (cases,) = JUnitXml.fromfile("j.xml")
    assert (cases.tests, {case.name for case in cases if case.is_skipped}) == (
        20,
        {*map(unquote, marked)},
    )

    more = call("fuzz run --count 20 --out more --set seed=1")
    assert tab(more["browser"]).locator("#tests img").count() == 20
    assert "is for the suite" in call(f"replay more {MODEL} --wrong-labels {listed}", 2)["error"]

    shutil.move(listed, "run/suite")
    taught, mend = [], Workshop.mend
    monkeypatch.setattr(Workshop, "mend", lambda *a: taught.append(a[1]) or mend(*a))
    assert call("retrain run --out w.safetensors --set retrain.epochs=1")["left_out"] == 2
    kept = {each for row, each in enumerate(row_digests(suite.tests)) if row not in (2, 7)}
    assert set() < set(row_digests(taught[0])) <= kept


def test_coverage_of_a_suite_is_the_reports(call):
    found = call(f"coverage {MODEL} --data run/suite")
    audit = json.loads(Path("run/work/results/audit.json").read_text())
    assert found["criteria"] == audit["coverage"]["suite"]
    assert list(found["criteria"]) == ["nc", "kmnc", "nbc", "snac", "tknc", "nlc"]
    other = "coverage --model net.py:build --weights strong.pt --data run/suite"
    assert list(call(other)["not_run"]) == ["kmnc", "nbc", "snac"]
    assert not call(f"{other} --reference images")["not_run"]


def test_coverage_of_data_takes_its_ranges_from_the_training_split(call):
    assert call(f"coverage {SUBJECT}")["images"] == 120
    both = "--data images/train --reference images/train --set coverage.boundary_sigmas=0.01"
    itself = call(f"coverage {MODEL} {NORMALISED} {both}")
    assert itself["criteria"]["nbc"]["total"] == 0 < itself["criteria"]["kmnc"]["total"]


@pytest.mark.parametrize("name", ["nc", "kmnc", "nbc", "snac", "tknc", "nlc"])
def test_any_criterion_can_decide_what_a_suite_keeps(call, name):
    limits = "--set fuzz.max_attempts=300"
    made = call(f"fuzz run --count 200 --out more --criterion {name} {limits}")
    assert 0 < made["tests"] < call(f"fuzz run --count 200 --out all {limits}")["tests"]
    measured = call(f"coverage {MODEL} --data more --criteria {name}")["criteria"][name]
    assert measured["total"] == pytest.approx(made["coverage"], rel=1e-4)


def test_a_run_needs_neither_the_users_weights_nor_images_but_refuses_changed_code(call):
    shutil.rmtree("images")
    Path("frail.safetensors").unlink()
    shutil.copy("net.py", "moved.py")
    assert call("fuzz run --count 5 --out a --model moved.py:build")["tests"] == 5
    Path("moved.py").write_text(Path("net.py").read_text().replace("nn.ReLU(),", "nn.Tanh(),"))
    assert "no longer answers" in call("fuzz run --out b --model moved.py:build", 2)["error"]


def test_the_api_gives_the_commands_suite_and_leaves_the_model_as_it_was(call, users_run):
    model, fired = users_model("frail.safetensors").train(), []
    model[1].eval()
    model[0].bias.requires_grad_(False)
    model[0].register_forward_hook(lambda module, *_: fired.append(module) and None)

    def state():
        modules = [(m.training, len(m._forward_hooks), list(vars(m))) for m in model.modules()]
        weights = [(p.requires_grad, p.grad, p.stride(), p.data_ptr()) for p in model.parameters()]
        return modules, weights, fingerprint(model), torch.get_rng_state().tolist()

    before = state()
    described = fuzzgan.Model(model, mean=0.1, std=0.2)
    run = fuzzgan.run(described, "images", "api", budget="smoke", settings=SMALL)
    assert fuzzgan.replay(run.suite, model).accuracy == 0
    repaired = fuzzgan.retrain(run.folder, "w.safetensors", model=model).weights
    assert state() == before
    assert fingerprint(users_model(repaired)) != fingerprint(model)
    assert model[0] not in fired
    assert contents(run.suite) == contents(users_run / "run/suite")
    with pytest.raises(fuzzgan.FuzzGANError, match="Give the model again"):
        fuzzgan.fuzz("api", "more")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{RUN} --out images", "already holds files"),
        (f"{RUN} --out run --set seed=1", "holds a run with another"),
        (f"{RUN} --out new --subject mnist", "either"),
        ("run --subject cifar --out new", "not one of mnist"),
        (f"{RUN} --out new --set refereed.steps", "KEY=VALUE"),
        (f"{RUN} --out new --criterion knmc", "coverage.criterion"),
        (f"check {MODEL} --data nowhere", "nowhere"),
        (f"check {SUBJECT} --std 0", "std"),
        (f"check {SUBJECT} --size 99999", "size"),
        (f"check {SUBJECT} --classes a,b,c", "not among the classes"),
        ("fuzz run --out run/suite", "already holds files"),
        ("fuzz run --out new --count 0", "count"),
        ("fuzz run --out new --set refereed.steps=1", "cannot be set here"),
        ("fuzz run --out new --set lambda1=2", "cannot be set here"),
        ("fuzz images --out new", "not a run"),
        (f"replay images {MODEL}", "Cannot read the suite"),
        (f"replay run/suite {MODEL} --min-accuracy 90", "from 0 to 1"),
    ],
)
def test_bad_input_gives_status_2_and_changes_nothing(call, command, message):
    before = contents(".")
    assert message in call(command, status=2)["error"]
    assert contents(".") == before


@pytest.mark.parametrize("model", ["ours.safetensors", "timm:test_resnet", "net:build"])
def test_a_run_loads_each_kind_of_model_again_from_its_own_weights(call, compute, model):
    ours = build(LeNet1, compute, shape=(1, *SHAPE), classes=3, mean=0.1, std=0.2)
    save_network(ours, Path("ours.safetensors"))
    save_file(timm.create_model("test_resnet", num_classes=3).state_dict(), "timm.safetensors")
    weights = {"timm:test_resnet": "timm.safetensors", "net:build": "frail.safetensors"}.get(model)
    short = {f"{name}.steps": 2 for name in ("referee", "auditor", "refereed")}
    anything = {"check.min_lift": -1, "check.max_gain": 1, "validity.confidence": 0.01}
    settings = short | anything | {"fuzz.max_attempts": 10}
    run = fuzzgan.run(
        fuzzgan.Model(model, weights), "images", "again", budget="smoke", settings=settings
    )
    job = open_run(run.folder, {}, {})
    again, data = job.get(Target), job.get(Data)
    held_out, names = data.validation + data.test, data.names["validation"] + data.names["test"]
    wrong = (again.predict(held_out.pixels) != held_out.labels).nonzero()[:, 0]
    listed = pd.read_csv(run.report.with_name("already_wrong.csv"))["image"].tolist()
    assert [names[row] for row in wrong] == listed != []
    assert again.fingerprint() == load_suite(run.suite).summary["target_fingerprint"]


def test_a_users_referee_and_a_generator(call):
    options = "--start generated --set warm_start.autoencoder_steps=300 --set refereed.drafts=2"
    result = call(f"{RUN} --out own --referee net.py:build --referee-weights strong.pt {options}")
    suite, page = load_suite(Path("own/suite")), Path(result["report"]).read_text("utf-8")
    referee = models.plain(channels=1)
    referee.load_state_dict(torch.load("strong.pt"))
    sure = (
        referee((suite.tests.pixels / 255 - 0.1) / 0.2)
        .softmax(1)
        .gather(1, suite.tests.labels[:, None])
    )
    assert sure[:, 0].tolist() == pytest.approx(
        pd.read_csv("own/suite/manifest.csv")["referee_confidence"].tolist(), abs=1e-4
    )
    assert set(suite.sources) == {""}
    assert "generated from noise**, then edited, because you chose that" in page
    assert "| Referee | yours" in page


def test_photos_with_a_users_referee(tmp_path, monkeypatch, backbones):
    monkeypatch.chdir(write_user(tmp_path, channels=3))
    model = fuzzgan.Model("net.py:build", "frail.safetensors", 0.1, 0.2)
    settings = {
        "auditor.backbone": backbones["test_vit"],
        "auditor.steps": 40,
        "rule.start": "real",
        "validity.confidence": 0.3,
        "refereed.steps": 2,
        "refereed.edit.rounds": 3,
    }
    referee = fuzzgan.Model("net.py:build", "strong.pt")
    run = fuzzgan.run(model, "images", "run", referee=referee, budget="smoke", settings=settings)
    assert (run.start, load_suite(run.suite).summary["image_shape"]) == ("real", [3, 12, 18])
    assert fuzzgan.replay(run.suite, model).accuracy == 0
    assert fuzzgan.replay(run.suite, referee).accuracy == 1


def test_help_does_not_import_torch():
    code = "import sys, fuzzgan.cli.main as m; m.build_parser(); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
