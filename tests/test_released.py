"""Runs and their suites in format 1, as version 0.1.0 wrote them from synthetic stripes.

They were made in /project. That version read the model of drawings by the first of two heads, took
the sigmoids for logits, and counted a channels-last layer by rows. The run keeps that reading.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import fuzzgan
from fuzzgan.suites.suite import load_suite
from tests.making import ROOT

MODEL = fuzzgan.Model("net.py:Net", "net.safetensors")
LAYERS = {"conv": 5, "act": 12, "first": 3, "side": 60, "logits": 3}


@pytest.fixture(autouse=True)
def _unpacked(tmp_path, monkeypatch, request):
    kind = "photos" if "photos" in request.node.name else "drawings"
    shutil.unpack_archive(ROOT / f"tests/format-1-{kind}.tar.xz", tmp_path / "moved", filter="data")
    monkeypatch.chdir(tmp_path / "moved")


def test_its_suite_opens_whole_and_is_measured_as_it_was():
    replayed = fuzzgan.replay("run/suite", MODEL)
    assert (replayed.tests, replayed.accuracy, replayed.notes) == (8, 0, [])
    then = json.loads(Path("run/work/results/audit.json").read_text())["coverage"]["suite"]
    now = fuzzgan.measure_coverage(MODEL, "run/suite")
    assert now.layers == LAYERS
    totals = {name: each.total for name, each in now.criteria.items()}
    assert totals == pytest.approx({name: each["total"] for name, each in then.items()}, rel=1e-3)


def test_it_gives_more_tests_and_a_repair_from_any_folder(monkeypatch):
    monkeypatch.chdir("..")
    more = fuzzgan.fuzz("moved/run", "more", count=2, settings={"fuzz.max_attempts": 5000})
    summary = load_suite(more.suite).summary
    assert dict(zip(summary["layers"], summary["layer_sizes"], strict=True)) == LAYERS
    # The softmax of three sigmoids is at most e / (e + 2).
    assert pd.read_csv("more/manifest.csv")["target_confidence"].max() < 0.58
    assert fuzzgan.retrain("moved/run", "w.safetensors").tests == 8


def test_lost_code_is_asked_for():
    Path("net.py").rename("other.py")
    with pytest.raises(fuzzgan.FuzzGANError, match=r"no net\.py here.*--model"):
        fuzzgan.fuzz("run", "more")


def test_an_altered_test_is_named_though_the_suite_has_one_digest():
    shutil.copy("run/suite/1/000001.png", "run/suite/2/000003.png")
    with pytest.raises(fuzzgan.FuzzGANError, match=r"altered.*2/000003\.png"):
        fuzzgan.replay("run/suite", MODEL)


def test_a_run_of_photos_opens_with_every_command():
    model = fuzzgan.Model("net.py:build", "net.safetensors")
    replayed = fuzzgan.replay("run/suite", model)
    assert (replayed.tests, replayed.accuracy, replayed.same_model) == (6, 0, True)
    then = json.loads(Path("run/work/results/audit.json").read_text())["coverage"]["suite"]
    now = fuzzgan.measure_coverage(model, "run/suite").criteria
    assert {name: each.total for name, each in now.items()} == pytest.approx(
        {name: each["total"] for name, each in then.items()}, rel=1e-3
    )
    more = load_suite(fuzzgan.fuzz("run", "more", count=1).suite)
    assert (more.summary["image_shape"], more.sources[0][:4]) == ([3, 12, 12], "val/")
    assert fuzzgan.replay("more", model).accuracy == 0
    assert fuzzgan.retrain("run", "w.safetensors").tests == 6
