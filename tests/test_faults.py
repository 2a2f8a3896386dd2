"""Kills, full disks, damaged files and hopeless targets, through the command."""

import errno
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file, save_file

from fuzzgan.api import starting
from fuzzgan.steps import runs
from fuzzgan.steps.job import Step
from tests.commands import contents, status_of
from tests.making import ROOT
from tests.users import MODEL, RUN

pytestmark = pytest.mark.slow

AGAIN = f"{RUN} --out again"
MORE = "fuzz run --count 5 --out more"
RETRAIN = "retrain run --out w.safetensors --set retrain.epochs=1"


def results(folder):
    """All but the times, the lock, and the names that hold a folder's path."""
    return {
        path: content
        for path, content in contents(folder).items()
        if "timings" not in path.parts and not path.name.startswith(("run.json", "manifest-"))
        if not path.name.endswith(".lock")
    }


def killed_everywhere(command):
    done = subprocess.run(
        [sys.executable, "-m", "tests.killing", *command.split()],
        env=os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": str(torch.get_num_threads())},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Traceback" not in done.stderr
    return done.stdout.splitlines()


def test_a_run_killed_at_every_write_ends_as_an_uninterrupted_one(call):
    places = killed_everywhere(AGAIN)
    for end in ("run.json", ".pt", "referee.safetensors", "suite", "audit.json", "README.md"):
        assert any(place.endswith(end) for place in places)
    assert results("again") == results("run")


@pytest.mark.parametrize(("command", "out"), [(MORE, "more"), (RETRAIN, "w.safetensors")])
def test_other_commands_killed_at_every_write(call, command, out):
    call(command)
    Path("whole").mkdir()
    shutil.move(out, "whole")
    assert killed_everywhere(command)[-1].endswith(out)
    Path("killed").mkdir()
    shutil.move(out, "killed")
    assert contents("killed") == contents("whole")
    assert not list(Path().glob(".*.partial"))


def test_an_unfinished_run_keeps_its_steps_only_for_the_same_inputs(call, monkeypatch):
    trained = []

    def interrupt():
        raise KeyboardInterrupt

    def trains_anew(options=""):
        before = len(trained)
        assert status_of(f"{RUN} --out again {options}") == 130
        return len(trained) > before

    steps = [Step("a", lambda: trained.append(1)), Step("b", interrupt)]
    monkeypatch.setitem(starting.WAYS, "edit", (steps, None))
    assert [trains_anew(), trains_anew()] == [True, False]
    assert "not finished" in call("fuzz again --out more", status=2)["error"]
    assert [trains_anew("--set referee.mirror=true"), trains_anew()] == [True, True]
    first, second, *_ = Path("images/train").glob("=high/*")
    shutil.copy(first, second)
    assert trains_anew()
    weights = load_file("frail.safetensors")
    save_file({name: value * 1.001 for name, value in weights.items()}, "frail.safetensors")
    assert trains_anew()
    record = json.loads((path := Path("again/run.json")).read_text())
    record["answers"][0][0] += 0.0001  # As on another machine.
    path.write_text(json.dumps(record))
    assert not trains_anew()
    with Path("net.py").open("a") as code:
        code.write("def build():\n    return plain(1).append(torch.nn.Softplus())\n")
    assert trains_anew()
    monkeypatch.setattr(runs, "code_digest", lambda: "another")
    assert [trains_anew(), trains_anew()] == [True, False]


def test_a_second_process_is_kept_out_of_a_run(call):
    with FileLock(Path("run") / runs.LOCK):
        assert "Another process" in call(f"{RUN} --out run", status=2)["error"]


@pytest.mark.parametrize(
    "command",
    [MORE, RETRAIN, f"replay run/suite {MODEL} --junit j.xml", AGAIN],
)
def test_a_full_disk_is_named_and_spoils_nothing(call, monkeypatch, command):
    def half_written(path, content):
        with path.open("wb") as file:
            file.write(content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    if command == AGAIN:
        call(AGAIN)
    before = results(".")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    error = call(command, status=2)["error"]
    assert "Cannot write" in error
    assert "No space left" in error
    assert results(".") == before


@pytest.mark.parametrize("name", ["names.json", ".pt."])
def test_a_run_goes_on_once_the_disk_has_room_again(call, monkeypatch, name):
    """It fills up while images are decoded, or while a checkpoint is saved."""

    def filling(path, content, write=Path.write_bytes):
        if name in path.name:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        assert re.match("Cannot write .*again/work/.*No space left", call(AGAIN, status=2)["error"])
    call(AGAIN)
    assert results("again") == results("run")


@contextmanager
def as_an_ordinary_user():
    """Root may write anywhere."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("command", [MORE, RETRAIN, AGAIN])
def test_a_read_only_folder_is_refused_before_any_work(call, command):
    Path().chmod(0o555)
    with as_an_ordinary_user():
        error = call(command, status=2)["error"]
    Path().chmod(0o755)
    assert "Cannot write" in error
    assert "Permission denied" in error


@pytest.mark.parametrize(
    "pattern",
    [
        "run.json",
        "suite/manifest.csv",
        "suite/summary.json",
        "suite/*/000003.png",
        "work/data.json",
        "work/data/own/store-*/pixels.uint8",
        "work/models/target.safetensors",
        "work/results/calibrate.json",
        "work/settings/fuzz.json",
        "work/weights/ranges.safetensors",
        "work/weights/refereed.safetensors",
    ],
)
def test_a_truncated_file_is_named(call, pattern):
    (file,) = Path("run").glob(pattern)
    os.truncate(file, file.stat().st_size // 2)
    before = contents(".")
    named = {"manifest.csv": "run/suite", "pixels.uint8": file.parent.name}
    assert named.get(file.name, file.name) in call(RETRAIN, status=2)["error"]
    assert contents(".") == before


def test_deleted_images_are_decoded_again(call):
    call(AGAIN)
    before = results("again")
    shutil.rmtree("again/work/data/own")
    call(AGAIN)
    assert results("again") == before


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("run/run.json", MORE),
        ("run/run.json", f"{RUN} --out run"),
        ("run/suite/summary.json", f"replay run/suite {MODEL}"),
    ],
)
def test_a_format_from_the_future_is_refused_and_left_alone(call, file, command):
    Path(file).write_text('{"format_version": 3, "all": "new"}')
    before = contents(".")
    assert "has format 3, and this FuzzGAN reads up to 2" in call(command, status=2)["error"]
    assert contents(".") == before


def test_an_edit_is_never_used_with_another_target(call):
    shutil.copy(stored := "run/work/models/target.safetensors", "kept")
    save_file(torch.load("strong.pt"), stored)
    assert "no longer answers" in call(MORE, status=2)["error"]
    # A change too small to show in its answers.
    save_file({name: value + 1e-6 for name, value in load_file("kept").items()}, stored)
    assert "trained against another target" in call(MORE, status=2)["error"]


def test_a_target_that_is_never_wrong_gets_an_empty_suite_and_says_so(call):
    """An edit that may change nothing leaves every seed as right as it was."""
    still = " ".join(
        f"--set refereed.edit.bounds.max_{bound}=0" for bound in ("warp", "stroke_pixels", "fade")
    )
    result = call(f"{RUN} --out none {still} --set fuzz.patience=200")
    assert (result["tests"], result["confirmed"], result["confirmed_share"]) == (0, 0, 0)
    page = Path(result["report"]).read_text("utf-8")
    assert "**0 distinct, confirmed faults**" in page
    assert "after 200 attempts, at a long stretch without a new test" in page
    assert call("fuzz none --count 1000000 --out more")["attempts"] == 200
    assert "no tests" in call("retrain none --out w.safetensors", status=2)["error"]


def test_a_target_that_is_always_wrong_is_refused_with_its_accuracy(call):
    weights = load_file("frail.safetensors")
    last = max(weights).partition(".")[0]
    flipped = {k: -v if k.startswith(f"{last}.") else v for k, v in weights.items()}
    save_file(flipped, "frail.safetensors")
    assert "is right on only 0." in call(f"{RUN} --out wrong", status=2)["error"]
    assert not Path("wrong").exists()
