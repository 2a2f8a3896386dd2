"""Running real DVC in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.making import ROOT
from tests.warm import warm_python

PROJECT = (".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore")


def environment(folder, mirror="../mirror", warm=True):
    pythons = [*[warm_python()] * warm, str(Path(sys.executable).parent)]
    return os.environ | {
        "PATH": os.pathsep.join([*pythons, os.environ["PATH"]]),
        "FUZZGAN_MIRROR": mirror,
        "HF_HUB_OFFLINE": "1",
        "DVC_SITE_CACHE_DIR": str(folder.parent / "site-cache"),
    }


def call(folder, command, succeeds=True, **options):
    result = subprocess.run(
        command.split(),
        cwd=folder,
        env=environment(folder, **options),
        text=True,
        capture_output=True,
    )
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout if succeeds else result.stdout + result.stderr


def stages_run(output):
    return set(re.findall(r"Running stage '(.+)'", output))


def contents(folder):
    files = (p for name in ("artifacts", "reports") for p in (folder / name).rglob("*"))
    return {
        p.relative_to(folder): p.read_bytes()
        for p in files
        if p.is_file() and "timings" not in p.parts and ".partial" not in str(p)
    }


def short_pipeline():
    """Without most deps on code, which DVC is slow to record. test_structure.py checks those."""
    pipeline = yaml.safe_load((ROOT / "dvc.yaml").read_bytes())
    for stage in (each.get("do", each) for each in pipeline["stages"].values()):
        stage["deps"] = [
            d for d in stage["deps"] if not re.match("stages/|fuzzgan/(?!paper/report)", d)
        ]
    return yaml.safe_dump(pipeline, sort_keys=False)


def make_project(folder, params):
    for package in ("fuzzgan", "stages"):
        shutil.copytree(ROOT / package, folder / package)
    (folder / ".dvc").mkdir()
    (folder / "answers").mkdir()
    for name in (*PROJECT, "answers/README.md"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "dvc.yaml").write_text(short_pipeline())
    (folder / "params.yaml").write_text(yaml.safe_dump(params))
    for command in ("init", "config user.name test", "config user.email test@localhost"):
        call(folder, f"git {command}")
