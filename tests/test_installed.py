"""Installed outside the checkout, the command needs neither DVC nor git."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.making import ROOT, checksums, idx_files, write_mirror
from tests.projects import call

pytestmark = pytest.mark.slow


def install(source, folder):
    """Dependencies come from this environment, so that no network is needed."""
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    for absent in ("dvc", "git", "stages"):
        (folder / "site" / f"{absent}.py").write_text("raise ImportError")


def fuzzgan(folder, *arguments):
    # -S leaves out the path by which an editable install finds the checkout.
    path = os.pathsep.join([str(folder / "site"), sysconfig.get_path("purelib")])
    variables = {"PATH": "", "PYTHONPATH": path, "FUZZGAN_MIRROR": "mirror"}
    command = [sys.executable, "-S", folder / "site/bin/fuzzgan", *arguments]
    return subprocess.run(
        command, cwd=folder, env=os.environ | variables, text=True, capture_output=True
    )


@pytest.fixture
def source(tmp_path):
    shutil.copytree(ROOT / "fuzzgan", (folder := tmp_path / "source") / "fuzzgan")
    for name in ("pyproject.toml", "README.md", "params.yaml", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def test_from_a_wheel(source, tmp_path):
    call(source, f"{sys.executable} -m hatchling build -t wheel -d ..")
    shutil.rmtree(source)
    install(next(tmp_path.glob("*.whl")), tmp_path)
    write_mirror(tmp_path / "mirror", files := idx_files(train=2200, test=300))
    changes = {
        "mnist.download.md5": checksums(files),
        "train_target.learning_rate": 1e-6,  # So that there are faults on any machine.
        "referee.augmentation": 0.3,
        "refereed.edit.bounds.max_warp": 0.05,
    }
    sets = [f"--set={key}={json.dumps(value)}" for key, value in changes.items()]
    done = fuzzgan(tmp_path, "run", "--subject=mnist", "--budget=smoke", "--out=r", "--json", *sets)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["tests"] > 0
    assert "LeNet" in (tmp_path / "r/report/README.md").read_text("utf-8")
    target = "--model=r/work/weights/target.safetensors"
    gate = fuzzgan(tmp_path, "replay", "r/suite", target, "--min-accuracy=0.01")
    assert (gate.returncode, gate.stdout[:4]) == (1, "0 of")


def test_from_a_git_url(source, tmp_path):
    identity = "-c user.name=test -c user.email=test@localhost"
    for command in ("init", "add .", f"{identity} commit --no-gpg-sign -m start"):
        call(source, f"git {command}")
    install(f"git+{source.as_uri()}", tmp_path)
    assert (tmp_path / "site/fuzzgan/params.yaml").read_bytes() == (
        ROOT / "params.yaml"
    ).read_bytes()
    refused = fuzzgan(tmp_path, "check", "--model=net.py:build", "--data=nowhere")
    assert refused.returncode == 2
    assert refused.stderr.splitlines()[-1].startswith("error: Cannot read the data in nowhere")
