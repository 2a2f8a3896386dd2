"""Comparing two models, and sharing a search between processes."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import fuzzgan
from benchmarks.compare import alarms, race
from fuzzgan import FuzzGANError, Model
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.data.images import from_picture
from fuzzgan.scoring.verdicts import CompareSettings, judge_sample
from fuzzgan.searches.conditions.pairs import draws
from fuzzgan.searches.conditions.shrinking import shrink
from fuzzgan.suites.suite import load_suite
from tests.commands import contents, status_of
from tests.shipped import frail
from tests.users import CLASSES, write_user

OLD = Model("net.py:build", "strong.pt", 0.1, 0.2)
NEW = Model("net.py:build", "frail.safetensors", 0.1, 0.2)
UNJUDGED = {"oracle.kind": "none"}
COMMAND = (
    "compare --model net.py:build --weights strong.pt --new-weights frail.safetensors "
    "--mean 0.1 --std 0.2 --data images/val --budget smoke --set oracle.kind=none"
)
SETTINGS = CompareSettings(
    sample_per_photo=6,
    min_sample=1,
    max_sample=6000,
    alpha=0.05,
    margin=0.005,
    part_margin=0.02,
    min_class_photos=12,
    queries_per_photo=1,
    halvings=0,
    tries_after_doubt=0,
)
MOVES = {0: "tilt", 1: "tilt", 2: "shake", 3: "noise"}
DIES = """
import os, signal
from pathlib import Path
calls = 0
def dim(image, strength):
    global calls
    calls += 1
    with open(f"calls-{os.environ['RANK']}", "a") as log:
        log.write(".")
    if os.environ["RANK"] == "1" and calls == 150 and Path("doomed").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    return image.point(lambda value: value * (1 - strength / 2))
"""


def verdicts(photos, moves, old, new, labels):
    sample = np.column_stack([photos, moves, old, new])
    return judge_sample(sample, np.array(labels), MOVES, ["a", "b", "c"], SETTINGS)


def test_the_interval_is_as_worked_out_by_hand():
    found = verdicts(range(100), [0] * 100, [0] * 100, [1] * 14 + [0] * 86, [0] * 100).overall
    assert (found.old, found.new, found.verdict) == (1, 0.86, "worse")
    assert found.interval == pytest.approx((-0.14 - 0.0897, -0.14 + 0.0897), abs=1e-4)  # 2.241 √16


def test_a_real_but_tiny_difference_is_no_alarm():
    found = verdicts(range(4000), [0] * 4000, [0] * 4000, np.arange(4000) < 23, [0] * 4000)
    assert (found.overall.interval[1] < 0, found.is_worse) == (True, False)


def test_many_images_of_one_photo_are_one_observation():
    photos = np.repeat(range(20), 50)
    found = verdicts(photos, 0 * photos, 0 * photos, photos < 2, [0] * 20)
    assert (found.overall.new, found.is_worse) == (0.9, False)


def test_equal_accuracy_does_not_hide_a_broken_condition():
    photos, moves = np.array(draws(range(90), 4, 360, 0)).T
    labels = np.arange(90) % 3
    old, new = ((labels[photos] + ((moves == move) & (photos < 30))) % 3 for move in (3, 2))
    found = verdicts(photos, moves, old, new, labels)
    assert [part.verdict for part in (found.overall, *found.conditions)] == [
        *("no different", "no different", "worse", "better")
    ]
    assert found.is_worse


def test_equal_models_seldom_raise_any_alarm():
    random, labels = np.random.default_rng(0), np.arange(300) % 3
    photos, moves = np.array(draws(range(300), 4, 1200, 0)).T
    logits = 2 * np.eye(3)[labels[photos]] + random.normal(size=(300, 3))[photos]

    def answers():
        noise = random.normal(0, 0.4, (300, 3))[photos] + random.normal(0, 0.3, (1200, 3))
        return (logits + noise + random.normal(0, 0.05, 3)).argmax(1)

    trials = (verdicts(photos, moves, answers(), answers(), labels) for _ in range(300))
    assert sum(any(part.is_alarm for part in found.parts) for found in trials) <= 15


def test_the_sample_gives_every_photo_and_move_its_turn_and_repeats_none():
    drawn = draws(range(5, 15), 5, 30, 1)
    assert len(set(drawn)) == 30
    assert [set(Counter(column).values()) for column in zip(*drawn, strict=True)] == [{3}, {6}]
    assert len(draws(range(3), 4, 99, 1)) == 12


def test_shrinking_can_go_between_levels():
    def fails(asked):
        return [dict(change).get(1, 0) > 2.3 for _, change in asked]

    assert shrink({7: ((0, 4), (1, 4))}, fails, halvings=3) == {7: ((1, 2.375),)}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    with chdir(folder := write_user(tmp_path_factory.mktemp("compared"), channels=3)):
        assert status_of(f"{COMMAND} --out run") == 0
    return folder


@pytest.fixture
def user(compared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(compared, tmp_path / "user"))


def compare(old, new, out="out", data="images/val", **options):
    return fuzzgan.compare(old, new, data, out, budget="smoke", settings=UNJUDGED, **options)


@pytest.mark.slow
@pytest.mark.usefixtures("user")
class TestWholeComparisons:
    def test_each_regression_is_true_of_both_models_and_can_be_made_again(self):
        suite = load_suite(Path("run/suite"))
        assert len(set(suite.sources)) == len(suite.tests) > 5
        assert [fuzzgan.replay("run/suite", model).accuracy for model in (OLD, NEW)] == [1, 0]
        again = fuzzgan.remake("run", suite.sources[0], suite.manifest["cause"][0])
        assert torch.equal(from_picture(again), suite.tests.pixels[0])
        page = Path("run/report/README.md").read_text("utf-8")
        assert page.startswith("# The new model is worse")
        assert not re.search(r"<b>|\b(nan|None is not)\b", page)
        assert all(Path("run/report", link).is_file() for link in re.findall(r"]\(([^)]+)", page))
        with pytest.raises(FuzzGANError, match="is a comparison"):
            fuzzgan.retrain("run", "w.safetensors")

    def test_only_a_worse_model_fails_the_gate(self, capsys):
        assert status_of(f"{COMMAND} --out run --fail-if-worse --json") == 1
        forward, back = json.loads(capsys.readouterr().out), compare(NEW, OLD, fail_if_worse=True)
        assert (forward["verdict"], back.verdict, back.passed) == ("worse", "better", True)
        assert (back.regressions, back.improvements) == (
            forward["improvements"],
            forward["regressions"],
        )
        assert status_of(f"{COMMAND.replace('frail.safetensors', 'strong.pt')} --out run") == 2

    def test_a_model_against_itself_gives_nothing(self):
        found = compare(NEW, frail(), fail_if_worse=True)
        assert (found.regressions, found.improvements, found.passed) == (0, 0, True)
        assert {part.new - part.old for part in (*found.conditions, *found.classes)} == {0}

    def test_each_model_keeps_its_own_size_and_normalisation(self):
        state = load_file("frail.safetensors")
        save_file(state | {"0.weight": state["0.weight"] * 2}, "wide.safetensors")
        found = compare(OLD, Model("net.py:build", "wide.safetensors", std=0.4, size=(18, 27)))
        assert load_suite(found.suite).tests.pixels.shape[2:] == (18, 27)
        for weights, accuracy in (("strong.pt", 1), ("wide.safetensors", 0)):
            replayed = fuzzgan.replay(found.suite, Model("net.py:build", weights), min_accuracy=1)
            assert (replayed.accuracy, replayed.passed) == (accuracy, bool(accuracy))

    def test_without_labels_the_old_model_gets_no_head_start(self):
        Path("loose").mkdir()
        for file in Path("images/val").rglob("*.png"):
            shutil.copy(file, "loose")
        ways = [
            compare(*pair, out, "loose", classes=CLASSES)
            for pair, out in (((OLD, NEW), "a"), ((NEW, OLD), "b"))
        ]
        assert ways[0].overall.old == ways[1].overall.new

    def test_the_benchmark_fills_its_tables(self):
        rows = race(Path("run"), ModelSettings(model=NEW.source, weights=NEW.weights))
        assert rows[0][2].startswith(f"{len(load_suite(Path('run/suite')).tests)} of")
        assert all(row[2].endswith("% of 2") for row in alarms(Path("run"), trials=2))

    def test_two_processes_share_the_photos_and_resume_after_a_kill(self):
        Path("dies.py").write_text(DIES)
        launch = "-m torch.distributed.run --nproc-per-node=2 --rdzv-backend=c10d "
        launch += "--rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1 -m fuzzgan"

        def shared(out):
            for log in Path().glob("calls-*"):
                log.unlink()
            words = f"{launch} {COMMAND} --conditions dies.py:dim,tilt --json --out {out}"
            done = subprocess.run([sys.executable, *words.split()], text=True, capture_output=True)
            return done, [Path(f"calls-{rank}").stat().st_size for rank in (0, 1)]

        done, whole = shared("whole")
        suite = load_suite(Path("whole/suite"))
        assert json.loads(done.stdout)["regressions"] == len(set(suite.sources)) > 5
        facts = json.loads(Path("whole/work/results/conditions.json").read_text())
        assert (
            len(set(facts["searched"])) == len(facts["searched"]) == suite.summary["usable_seeds"]
        )
        assert (
            fuzzgan.measure_coverage(NEW, "whole/suite").criteria["nc"].total
            == suite.summary["coverage"]
        )
        Path("doomed").touch()
        assert shared("cut")[0].returncode != 0
        Path("doomed").unlink()
        done, resumed = shared("cut")
        assert (done.returncode, resumed[1] < whole[1] - 50) == (0, True)
        assert contents(Path("cut/suite")) == contents(Path("whole/suite"))
