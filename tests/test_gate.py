"""A suite can be trusted as a gate, and no output takes the place of another file."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from junitparser import JUnitXml
from safetensors.torch import load_file
from torch import nn

import fuzzgan
from fuzzgan.core.files import write_new
from fuzzgan.repair.mending import Workshop
from fuzzgan.suites.suite import load_suite
from tests import models
from tests.commands import contents, status_of
from tests.users import CLASSES, MODEL, RUN

pytestmark = pytest.mark.slow

STRONG = "--model net.py:build --weights strong.pt"


def test_new_suites_hold_only_what_an_audit_confirms(call):
    audit = json.loads(Path("run/work/results/audit.json").read_text())
    assert audit["suite"]["confirmed"] == 20
    assert audit["candidates"]["confirmed"] < audit["candidates"]["errors"]
    call("fuzz run --count 30 --out more")
    for suite in ("run/suite", "more"):
        assert pd.read_csv(f"{suite}/manifest.csv")["auditor_confidence"].min() > 0.6


def test_an_altered_suite_is_refused_by_every_command(call):
    first, second, *_ = load_suite(Path("run/suite")).files
    shutil.copy(f"run/suite/{first}", f"run/suite/{second}")
    for command in (
        f"replay run/suite {MODEL}",
        f"coverage {MODEL} --data run/suite",
        "retrain run --out w.safetensors",
    ):
        error = call(command, status=2)["error"]
        assert second in error
        assert first not in error


def test_a_manifest_may_be_sorted_and_saved_again_but_not_relabelled(call):
    table = pd.read_csv(path := "run/suite/manifest.csv", dtype=str)
    table[::-1].to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    assert call(f"replay run/suite {MODEL}")["tests"] == 20
    table.loc[4, "label"] = table.loc[4, "predicted"]
    table.to_csv(path, index=False)
    assert table.loc[4, "file"] in call(f"replay run/suite {MODEL}", status=2)["error"]


def test_replay_repeats_the_suites_problems(call, capsys):
    path = Path("run/suite/summary.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"problems": ["It is weak."]}))
    assert call(f"replay run/suite {MODEL} --junit j.xml")["problems"] == ["It is weak."]
    assert "It is weak." in Path("j.xml").read_text("utf-8")
    status_of(f"replay run/suite {MODEL}")
    assert "Warning: It is weak." in capsys.readouterr().out


@pytest.mark.parametrize(
    "change", ["--size 13x30 --mean 0.3", "--mean 0.3", "--classes order.json"]
)
def test_the_suites_own_model_passes_no_gate_on_other_input(call, change):
    Path("order.json").write_text(json.dumps([CLASSES[1], CLASSES[0], CLASSES[2]]))
    result = call(f"replay run/suite {MODEL} {change} --min-accuracy 0.01", status=1)
    assert result["accuracy"] > 0.01
    assert result["resampled"] == ("size" in change) == ("another size" in result["notes"][-1])
    assert "passes no gate" in result["notes"][-1]


def test_a_new_model_may_have_another_size_and_is_told(call):
    result = call(f"replay run/suite {STRONG} --size 24x36 --min-accuracy 0.01")
    assert result["resampled"]
    assert "resampled from 12x18 to 24x36" in result["notes"][0]


@pytest.mark.parametrize(
    "place",
    ["frail.safetensors", "net.py", ".", "run/suite/manifest.csv", "pom.xml", "net.py/x", "a.py"],
)
def test_junit_replaces_no_other_kind_of_file(call, place):
    Path("pom.xml").write_text("<project/>")
    Path("a.py").touch()
    before = contents(".")
    assert place in call(f"replay run/suite {MODEL} --junit {place}", status=2)["error"]
    assert contents(".") == before


def test_junit_replaces_an_earlier_report_and_names_classes_as_they_are(call):
    Path("j.xml").touch()
    for model in (MODEL, STRONG):
        result = call(f"replay run/suite {model} --junit j.xml")
    (cases,) = JUnitXml.fromfile("j.xml")
    assert cases.failures == len(result["failing"]) < 20
    assert {case.name.rpartition("/")[0] for case in cases} <= set(CLASSES)


def test_a_file_that_appears_during_retraining_is_kept_and_so_is_the_result(call, monkeypatch):
    out, mend = Path("w.safetensors"), Workshop.mend
    monkeypatch.setattr(Workshop, "mend", lambda *a: out.write_text("mine") and mend(*a))
    error = call(f"retrain run --out {out} --set retrain.epochs=1", status=2)["error"]
    (spare,) = Path().glob("w-*.safetensors")
    assert (out.read_text(), spare.name in error) == ("mine", True)
    call(f"replay run/suite --model net.py:build --weights {spare}")


def test_new_files_are_safe_where_there_are_no_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    write_new(path := tmp_path / "w.bin", b"first")
    with pytest.raises(fuzzgan.FuzzGANError, match="left alone"):
        write_new(path, b"second")
    assert path.read_bytes() == b"first"
    assert sorted(contents(tmp_path).values()) == [b"first", b"second"]


def test_a_moved_and_touched_project_is_the_same_run(call, users_run):
    """`call` works in a copy, so the run's stored root is another folder."""
    for path in Path("images").rglob("*.png"):
        os.utime(path, (0, 0))
    trained = Path("run/work/weights/refereed.safetensors").stat().st_mtime_ns
    assert call(f"{RUN} --out run")["tests"] == 20
    assert Path("run/work/weights/refereed.safetensors").stat().st_mtime_ns == trained
    Path("net.py").write_text("raise SystemExit('the copy')")
    assert (users_run / "net.py").exists()
    assert "the copy" in call("fuzz run --out more", status=2)["error"]


def test_a_run_beside_the_classes_is_not_one_of_them(call):
    shutil.copytree("run", "images/train/run")
    shutil.copytree("run/suite", "images/train/more")
    assert call(f"check {MODEL} --mean 0.1 --std 0.2 --data images/train")["classes"] == CLASSES


def test_bad_arguments_give_no_traceback(call):
    many = "--set coverage.sections=1000000000000"
    for command in (f"coverage {MODEL} --data run/suite", "fuzz run --out more"):
        assert "coverage.sections" in call(f"{command} {many}", status=2)["error"]
    model = fuzzgan.Model("net.py:build", "frail.safetensors")
    with pytest.raises(fuzzgan.FuzzGANError, match="--classes lacks"):
        fuzzgan.replay("run/suite", model, classes=[0, 1])


def test_a_wrapper_does_not_hide_the_suites_own_model(call):
    model = models.plain(channels=1)
    model.load_state_dict(load_file("frail.safetensors"))
    wrapped = fuzzgan.Model(nn.Sequential(model), mean=0.3)
    result = fuzzgan.replay("run/suite", wrapped, min_accuracy=0.01)
    assert (result.accuracy > 0.01, result.same_model, result.passed) == (True, False, False)
