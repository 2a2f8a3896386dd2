"""A user's model and data as a subject in params.yaml, through real DVC."""

import json
from contextlib import chdir

import pytest
import torch
from safetensors.torch import load_file, save_file

import fuzzgan
from fuzzgan.core.settings import read_params
from fuzzgan.suites.suite import load_suite
from tests.making import ROOT
from tests.projects import call, make_project, stages_run
from tests.users import SMALL, write_user

pytestmark = pytest.mark.slow

SUBJECT = {"model": "net.py:build", "weights": "frail.safetensors", "mean": 0.1, "std": 0.2}


def test_it_gives_the_apis_suite_and_reruns_what_a_change_affects(tmp_path):
    folder = write_user(tmp_path / "project")
    own = {"mine": SUBJECT | {"data": "images", "set": SMALL}}
    own["named"] = SUBJECT | {
        "data": "images",
        "conditions": ["stroke"],
        "set": {"oracle.kind": "none"},
    }
    changes = {"subjects": [], "own": own, "budget": "smoke", "device": "cpu"}
    make_project(folder, read_params(ROOT / "params.yaml") | changes)
    call(folder, "dvc repro")
    with chdir(folder):
        model = fuzzgan.Model(*SUBJECT.values())
        run = fuzzgan.run(
            model, "images", tmp_path / "run", budget="smoke", settings=SMALL | {"device": "cpu"}
        )
    manifest = folder / "artifacts/mine-smoke/suite-refereed/manifest.csv"
    assert manifest.read_bytes() == (run.suite / "manifest.csv").read_bytes()
    assert json.loads((folder / "reports/mine-smoke/metrics.json").read_text())["tests"] == 20
    assert "(mine-smoke/README.md)" in (folder / "reports/README.md").read_text("utf-8")
    causes = load_suite(folder / "artifacts/named-smoke/suite-refereed").manifest["cause"]
    assert {cause.split()[0] for cause in causes} == {"stroke"}
    assert "under an ordinary change" in (folder / "reports/README.md").read_text("utf-8")

    assert stages_run(call(folder, "dvc repro")) == {"own_inspect@mine", "own_inspect@named"}
    state = load_file(weights := folder / "frail.safetensors")
    save_file({name: value * torch.tensor(1.01) for name, value in state.items()}, weights)
    call(folder, "dvc repro own_inspect")
    assert "own_train_refereed@mine" in call(folder, "dvc status")
