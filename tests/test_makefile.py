"""`make` picks its own Python. The interpreters here are scripts that only give a version."""

import shutil
import subprocess
from functools import partial
from threading import Barrier

import pytest

from stages.side_by_side import in_lanes
from tests.making import ROOT

VERSION = (ROOT / ".python-version").read_text().strip()


def python_at(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo Python {version}.2 || echo "$0"\n')
    path.chmod(0o700)


@pytest.fixture
def make(tmp_path):
    for name in ("Makefile", ".python-version", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    python_at(tmp_path / "bin/python3", "3.99")
    for tool in ("cat", "grep"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))

    def plan(target):
        command = [shutil.which("make"), "--dry-run", target]
        options = {"cwd": tmp_path, "env": {"PATH": str(tmp_path / "bin")}}
        return subprocess.run(command, text=True, capture_output=True, **options)

    return plan


def test_without_that_python_one_line_says_how_to_get_it(make):
    (line,) = make("install").stderr.splitlines()
    assert f"Python {VERSION} is needed" in line
    assert f"pyenv install {VERSION}" in line


@pytest.mark.parametrize(("made_with", "rebuilt"), [("3.11", True), (VERSION, False)])
def test_a_venv_of_another_python_is_made_anew(make, tmp_path, made_with, rebuilt):
    python_at(right := tmp_path / f"bin/python{VERSION}", VERSION)
    python_at(tmp_path / ".venv/bin/python", made_with)
    (tmp_path / ".venv/installed").touch()
    assert (f'"{right}" -m venv --clear .venv' in make("install").stdout) == rebuilt


def test_the_gpu_check_installs_nothing(make):
    plan = make("gpu-check").stdout
    assert "python3 -m pytest" in plan
    assert "pip" not in plan


def test_every_file_names_the_same_python():
    project = (ROOT / "pyproject.toml").read_text()
    assert f'requires-python = ">={VERSION}"' in project
    assert f'python_version = "{VERSION}"' in project
    assert f"Python {VERSION}" in (ROOT / "README.md").read_text("utf-8")


def test_stages_run_side_by_side_in_order_and_stop_at_a_failure():
    needs, done, both = {"d": {"b", "c"}, "b": {"a"}, "c": {"a"}, "a": set()}, [], Barrier(2)

    def work(name, failing=""):
        if name in "bc":
            both.wait(10)
        assert needs[name] <= set(done)
        done.append(name)
        return 7 * (name == failing)

    assert (in_lanes(needs, work, 2), sorted(done)) == (0, list("abcd"))
    done.clear()
    assert (in_lanes(needs, partial(work, failing="c"), 2), sorted(done)) == (7, list("abc"))
