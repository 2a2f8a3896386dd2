"""Two CPU processes on gloo, for real."""

import socket
import subprocess
import sys

import pytest
import yaml

from fuzzgan.core.files import read_json
from fuzzgan.core.settings import DistributedSettings, read_params
from stages.runner import torchrun_command
from tests.making import ROOT, checksums, idx_files, with_backbones, write_mirror
from tests.projects import call, make_project
from tests.ranks import fit_a_line
from tests.trainers import TRAININGS

pytestmark = pytest.mark.slow

# Stands in for srun: the same command on two "nodes", both of them this machine.
TWICE = """
import subprocess, sys
cut = sys.argv.index("torch.distributed.run") + 1
command = [*sys.argv[1:cut], "--local-addr=127.0.0.1", *sys.argv[cut:]]
sys.exit(max([node.wait() for node in [subprocess.Popen(command) for _ in range(2)]]))
"""


@pytest.fixture(scope="module")
def ranks(tmp_path_factory, backbones):
    folder = tmp_path_factory.mktemp("ranks")
    params = with_backbones(read_params(ROOT / "params.yaml"), backbones)
    params |= {"subjects": ["mnist", "lsun"], "budget": "smoke", "device": "cpu"}
    (folder / "params.yaml").write_text(yaml.safe_dump(params))
    two = DistributedSettings(processes=2, nodes=1, rendezvous=None, launcher=[])
    subprocess.run(
        torchrun_command(two, "tests.ranks", [folder]), cwd=ROOT, check=True, timeout=300
    )
    return folder, read_json(folder / "0.json"), read_json(folder / "1.json")


def test_ranks_draw_different_data_and_together_do_what_one_does(ranks, compute):
    _, first, second = ranks
    alone = fit_a_line(compute)
    for whole, one, other in zip(
        alone["seen"], first["line"]["seen"], second["line"]["seen"], strict=True
    ):
        assert sorted(one["images"] + other["images"]) == pytest.approx(sorted(whole["images"]))
        assert one["noise"] != other["noise"]
    for key in ("weights", "losses"):
        assert first["line"][key] == pytest.approx(alone[key], abs=1e-4)


@pytest.mark.parametrize("name", TRAININGS)
@pytest.mark.parametrize("subject", ["mnist", "lsun"])
def test_ranks_end_with_equal_weights_and_resume(ranks, subject, name):
    first, second = (report[f"{subject} {name}"] for report in ranks[1:])
    assert first == second
    assert first["resumed"] == first["whole"]
    assert first["started"] == [0, 1, 2, 3, 3, 4, 5, 6, 7]


def test_one_rank_writes(ranks):
    assert [path.name for path in ranks[0].glob("rank*")] == ["rank0"]


def test_params_start_a_stage_on_one_node_or_on_two(params, tmp_path):
    files, project = idx_files(train=2200, test=300), tmp_path / "project"
    write_mirror(tmp_path / "mirror", files)
    params |= {"budget": "smoke", "device": "cpu"}
    params["mnist"]["download"] |= {"md5": checksums(files), "mirrors": [], "wheel": None}
    params["distributed"]["processes"] = 2
    params["mnist"]["warm_start"]["autoencoder_steps"] = 10
    make_project(project, params)
    weights = project / "artifacts/mnist-smoke/weights/clean_generator.safetensors"
    call(project, "dvc repro prepare")
    call(project, "dvc repro warm_start", warm=False)
    on_one_node = weights.read_bytes()
    weights.unlink()
    with socket.create_server(("127.0.0.1", 0)) as free:
        rendezvous = f"127.0.0.1:{free.getsockname()[1]}"
    launcher = ["env", "OMP_NUM_THREADS=1", sys.executable, "-c", TWICE]
    params["distributed"] = {
        "processes": 1,
        "nodes": 2,
        "rendezvous": rendezvous,
        "launcher": launcher,
    }
    (project / "params.yaml").write_text(yaml.safe_dump(params))
    call(project, "dvc repro warm_start", warm=False)
    assert weights.read_bytes() == on_one_node
    assert not list(project.glob(".resume/*"))
