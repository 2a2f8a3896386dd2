"""Models that give only scores, and those of other libraries."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

import numpy as np
import pytest
import torch
import torchvision
import transformers
import yaml
from PIL import Image

import fuzzgan
from fuzzgan import FuzzGANError, Model
from fuzzgan.classifiers.fitting import choose_framing
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.opaque import Opaque
from fuzzgan.classifiers.published import published
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.data.pictures import planes
from fuzzgan.suites.suite import load_suite
from tests.commands import contents, status_of
from tests.making import ROOT
from tests.shipped import frail, write_forms
from tests.users import CLASSES, write_user

pytestmark = pytest.mark.slow

INPUT = {"mean": 0.1, "std": 0.2}
FRAIL = Model("net.py:build", "frail.safetensors", **INPUT)
UNJUDGED = {"oracle.kind": "none"}
LENIENT = {"check.min_lift": -1, "check.max_gain": 1}
FORMS = [
    *(Model(f"{name}.{kind}", **INPUT) for name in ("fixed", "free") for kind in ("onnx", "pt2")),
    *(Model(name, **INPUT) for name in ("few.pt2", "serve.py:Wrapped")),
    *map(Model, ("bytes.onnx", "bytes.pt2", "serve.py:predict")),
]


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    with chdir(folder := write_user(tmp_path_factory.mktemp("shipped"), channels=3)):
        write_forms()
        fuzzgan.run(FRAIL, "images/val", "run", settings=UNJUDGED)
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(shipped, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(shipped, tmp_path / "user"))


@pytest.mark.parametrize("model", FORMS, ids=lambda model: model.source)
def test_one_network_answers_alike_in_every_form(model):
    ours, theirs = (fuzzgan.check(each, "images/val") for each in (FRAIL, model))
    assert (theirs.accuracy, theirs.shape, theirs.layers) == (
        ours.accuracy,
        ours.shape,
        {"logits": 3},
    )
    replayed = fuzzgan.replay("run/suite", model)
    assert [test.predicted for test in replayed.failing] == load_suite(Path("run/suite")).manifest[
        "predicted"
    ]


@pytest.mark.filterwarnings("ignore:.*quantiz")
@pytest.mark.parametrize("form", ["onnx", "module"])
def test_a_quantised_models_faults_do_not_depend_on_their_batch(form):
    source = "int8.onnx" if form == "onnx" else torch.ao.quantization.quantize_dynamic(frail())
    run = fuzzgan.run(
        Model(source, **INPUT), "images/val", "out", budget="smoke", settings=UNJUDGED | LENIENT
    )
    assert run.tests > 10
    assert fuzzgan.replay(run.suite, source).accuracy == 0
    assert fuzzgan.fuzz("out", "more", count=2, model=None if form == "onnx" else source).tests == 2


def test_a_score_that_depends_on_its_batch_is_taken_alone():
    images, model = torch.rand(5, 3), Opaque(lambda x: x / x.max(), None, (2, 4))
    assert torch.equal(model(images), images / images.amax(1, keepdim=True))


def test_a_function_that_fails_half_way_keeps_what_was_found_and_goes_on(monkeypatch, capsys):
    command = "run --model serve.py:predict --data images/val --set oracle.kind=none --out"
    assert status_of(f"{command} whole") == 0
    with monkeypatch.context() as patch:
        patch.setenv("LAST_IMAGE", "1800")
        assert status_of(f"{command} cut") == 2
    assert "ConnectionError: the service is down" in capsys.readouterr().err
    assert 0 < len(load_suite(Path("cut/suite")).tests) < len(load_suite(Path("whole/suite")).tests)
    assert status_of(f"{command} cut") == 0
    assert contents(Path("cut/suite")) == contents(Path("whole/suite"))


def test_what_needs_more_than_scores_says_so():
    model = Model("free.onnx", **INPUT)
    fuzzgan.run(model, "images/val", "out", budget="smoke", settings=UNJUDGED)
    for attempt, needed in (
        (lambda: fuzzgan.retrain("out", "w.safetensors"), "weights"),
        (lambda: fuzzgan.measure_coverage(model, "images"), "neurons"),
        (lambda: fuzzgan.check(Model("free.onnx", layers=["a"], **INPUT), "images"), "neurons"),
        (lambda: fuzzgan.check(model, "images", settings={"rule.search": "edit"}), "gradients"),
    ):
        with pytest.raises(FuzzGANError, match=f"needs the model's {needed}, and this one gives"):
            attempt()
    shutil.copy("int8.onnx", "free.onnx")
    with pytest.raises(FuzzGANError, match="has changed since this run"):
        fuzzgan.fuzz("out", "more")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model("free.onnx", size=32), "takes only 12x18"),
        (Model("free.onnx", "strong.pt"), "brings its own weights"),
        (Model("bytes.onnx", mean=0.5), "normalises them itself"),
        (Model("gone.onnx"), "does not exist"),
        (Model(lambda batch: [0] * len(batch)), "not only its answer"),
        (Model("torchvision:resnet19"), "no classifier called"),
    ],
)
def test_a_mistake_is_named(model, message):
    with pytest.raises(FuzzGANError, match=message):
        fuzzgan.check(model, "images/val")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(FuzzGANError, match=r"pip install 'fuzzgan\[onnx]'"):
        fuzzgan.check("free.onnx", "images/val")


def test_drawings_without_gradients_are_searched_by_conditions(users_run):
    found = fuzzgan.check(
        lambda batch: np.eye(3)[batch[:, 0, 0, 0] % 3], users_run / "images", settings=LENIENT
    )
    assert (found.recipe, found.search) == ("drawings", "conditions")


def as_we_prepare(picture, spec, weights=None):
    settings = ModelSettings(model=spec, weights=weights)
    model = load_model(settings, Path(), None, torch.device("cpu")).model
    known = published(model)
    pixels = planes(picture, (3, *known.size), choose_framing(settings, model, known.size, []))
    pixels = pixels[::-1] if known.channel_order == "bgr" else pixels
    return (pixels / 255 - np.reshape(known.mean, (3, 1, 1))) / np.reshape(known.std, (3, 1, 1))


def tiny_hugging_face(processor):
    names = dict(enumerate(reversed(CLASSES)))
    config = transformers.ResNetConfig(
        embedding_size=4, hidden_sizes=[4], depths=[1], id2label=names
    )
    transformers.ResNetForImageClassification(config).save_pretrained("saved")
    processor.save_pretrained("saved")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("ConvNext", {"size": {"shortest_edge": 224}}),
        ("ConvNext", {"size": {"shortest_edge": 384}}),
        ("ViT", {"size": {"height": 32, "width": 48}}),
        *((name, {}) for name in ("Bit", "DeiT", "Levit", "PoolFormer")),
        ("MobileViT", {"size": {"shortest_edge": 288}}),
    ],
)
def test_a_hugging_face_models_input_is_what_its_processor_gives(kind, options):
    tiny_hugging_face(processor := getattr(transformers, f"{kind}ImageProcessor")(**options))
    picture = Image.open(ROOT / "docs/photos/chelsea.jpg")
    theirs = processor(picture, return_tensors="pt")["pixel_values"][0].numpy()
    # Libraries differ by a pixel in where an odd margin goes.
    assert np.abs(as_we_prepare(picture, "saved") - theirs).mean() < 0.06 * theirs.std()


def test_a_hugging_face_model_names_its_classes_and_opens_again():
    tiny_hugging_face(transformers.ViTImageProcessor(size={"height": 16, "width": 16}))
    assert fuzzgan.check("hf:saved", "images/val", settings=LENIENT).classes == CLASSES[::-1]
    fuzzgan.run("saved", "images/val", "out", budget="smoke", settings=UNJUDGED | LENIENT)
    assert fuzzgan.fuzz("out", "more").attempts > 0
    Path("images/val", CLASSES[0]).rename("images/val/other")
    with pytest.raises(FuzzGANError, match=r"not among the model's classes.*other"):
        fuzzgan.check("saved", "images/val")


def test_torchvision_brings_its_transform_and_classes_or_takes_a_users_weights(monkeypatch):
    weights, build = torchvision.models.ShuffleNet_V2_X0_5_Weights.DEFAULT, "shufflenet_v2_x0_5"
    monkeypatch.setenv("TORCH_HOME", "cache")
    (cache := Path("cache/hub/checkpoints")).mkdir(parents=True)
    torch.save(torchvision.models.get_model(build).state_dict(), cache / Path(weights.url).name)
    picture = Image.open(ROOT / "docs/photos/chelsea.jpg")
    ours = as_we_prepare(picture, spec := f"torchvision:{build}")
    assert np.allclose(ours, weights.transforms()(picture), atol=1e-5)
    assert fuzzgan.check(spec, ROOT / "docs/photos").classes[:2] == ["tench", "goldfish"]
    torch.save(torchvision.models.get_model(build, num_classes=3).state_dict(), "mine.pt")
    assert fuzzgan.check(Model(spec, "mine.pt"), "images/val", settings=LENIENT).classes == CLASSES


def test_a_suite_is_one_line_in_pytest():
    first = {name: cells[0] for name, cells in load_suite(Path("run/suite")).manifest.items()}
    with pytest.raises(AssertionError) as failure:
        fuzzgan.assert_passes("run/suite", "free.onnx")
    picture = Path("run/suite", first["file"]).absolute()
    assert f"{first['predicted']} under {first['cause']}: {picture}" in str(failure.value)
    strong = Model("net.py:build", "strong.pt", 0.1, 0.2)
    assert fuzzgan.assert_passes("run/suite", strong, 0.5).passed


def test_the_workflows_commands_run_and_write_a_summary():
    (job,) = yaml.safe_load((ROOT / "docs/workflow.yml").read_text())["jobs"].values()
    ours = {"OLD": "free.onnx", "NEW": "fixed.onnx", "DATA": "images/val", "SUITE": "run/suite"}
    ours |= {"INPUT": "--mean 0.1 --std 0.2"}
    assert ours.keys() == job["env"].keys() - {"FUZZGAN"}
    statuses = []
    for step in (step for step in job["steps"] if step.get("run", "").startswith("fuzzgan")):
        # The shell fills in the words, and this process runs them.
        words, _, target = step["run"].partition(" >> ")
        assert target == '"$GITHUB_STEP_SUMMARY"'
        command = subprocess.check_output(
            ["bash", "-uc", f"echo {words}"], env=os.environ | ours, text=True
        )
        quick = " --budget smoke --set oracle.kind=none" * ("compare" in command)
        with Path("summary.md").open("a") as summary, redirect_stdout(summary):
            statuses.append(status_of(command.removeprefix("fuzzgan") + quick))
    summary = Path("summary.md").read_text()
    assert statuses == [0, 1]
    assert summary.startswith("### FuzzGAN: the new model is no different")
    assert "### FuzzGAN: failed, 0 of" in summary
    assert "<b>" not in summary
    assert len(summary.splitlines()) < 40
