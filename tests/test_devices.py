"""What can be shown of the GPU path on any machine."""

import subprocess
import sys
from contextlib import nullcontext, suppress

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from fuzzgan.compute import Compute
from fuzzgan.devices import choose_device, set_up
from fuzzgan.errors import FuzzGANError
from fuzzgan.params import check_params
from fuzzgan.settings import general_settings
from fuzzgan.training import loop
from tests.making import ROOT
from tests.trainers import TRAININGS


@pytest.fixture
def two_gpus(monkeypatch):
    answers = {
        "is_available": True,
        "device_count": 2,
        "set_device": None,
        "is_bf16_supported": True,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)


@pytest.mark.usefixtures("two_gpus")
def test_choosing_among_gpus():
    asked = [("auto", 0), ("auto", 1), ("cuda", 1), ("cuda:1", 0), ("cpu", 1)]
    assert [str(choose_device(*each)) for each in asked] == ["cuda:0", *["cuda:1"] * 3, "cpu"]
    with pytest.raises(FuzzGANError, match=r"sees 2 CUDA devices\. Lower distributed\.processes"):
        choose_device("auto", 2)


@pytest.mark.usefixtures("two_gpus")
def test_a_gpu_gets_plain_float32_unless_asked(params):
    assert set_up(general_settings(params)) == Compute(torch.device("cuda:0"), params["seed"])
    params["cuda"] = dict.fromkeys(params["cuda"], True)
    fast = set_up(general_settings(params))
    assert fast.bfloat16 is fast.data_on_device is fast.graphs is True
    on_cpu = set_up(general_settings(params | {"device": "cpu", "cpu_bfloat16": False}))
    assert on_cpu == Compute(torch.device("cpu"), params["seed"])


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("distributed", {"nodes": 2}, "needs a rendezvous and a launcher"),
        ("cuda", {"graphs": True}, "one process only"),
        ("device", "cuda:1", "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_settings_that_cannot_work_together(params, key, change, cause):
    params["distributed"]["processes"] = 2
    params[key] = params[key] | change if isinstance(change, dict) else change
    with pytest.raises(FuzzGANError, match=cause):
        check_params(params)


class NoHostTensors(TorchDispatchMode):
    def __torch_dispatch__(self, function, _, arguments=(), options=None):
        result = function(*arguments, **options or {})
        tensors = [each for each in tree_leaves((arguments, result)) if torch.is_tensor(each)]
        assert not any(each.is_cpu and each.numel() > 1 for each in tensors), function
        return result


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*meta parameter")
@pytest.mark.parametrize("name", TRAININGS)
def test_no_step_reads_from_the_device_or_uses_a_host_tensor(trainers, monkeypatch, name):
    """The meta device holds no values, so any step that would wait for a GPU's fails on it."""
    phases = []

    def checked(step):
        def run(*batch):
            phases.append(batch[2])
            with NoHostTensors():
                return step(*batch)

        return run

    def stop(*_):
        raise StopIteration

    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    monkeypatch.setattr(loop, "CURVE_POINTS", 1)
    monkeypatch.setattr(loop, "_means", stop)
    monkeypatch.setattr(loop, "GraphedStep", checked)
    monkeypatch.setattr(loop, "Descent", type("Unpaced", (), {}))
    monkeypatch.setattr(torch.optim.Adam, "step", lambda _: None)
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", lambda *_, **__: None)
    with suppress(StopIteration):
        trainers[name](Compute(torch.device("meta"), seed=0, graphs=True))
    assert len(phases) >= 2


@pytest.mark.slow
def test_the_gpu_benchmark_runs():
    options = ["--device", "cpu", "--budget", "smoke", "--steps", "4"]
    command = [sys.executable, "-m", "benchmarks.cuda", *options]
    output = subprocess.run(command, cwd=ROOT, text=True, capture_output=True, check=True).stdout
    assert output.count("(1.0×)") >= 3
    assert "MNIST's 1 epochs" in output
