"""What can be shown of the GPU path on any machine."""

import subprocess
import sys
from contextlib import nullcontext, suppress

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import fuzzgan
from fuzzgan.core import devices
from fuzzgan.core.compute import Compute
from fuzzgan.core.devices import choose_device, set_up
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import general_settings
from fuzzgan.core.torch_state import restoring_settings
from fuzzgan.paper.params import check_params
from fuzzgan.training import loop
from tests import models
from tests.making import ROOT, stripes
from tests.second_device import second_device
from tests.trainers import TRAININGS
from tests.whole_runs import NeedsAGpu, cases, whole_run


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
    monkeypatch.setattr(devices, "_trouble_with", lambda _: None)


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


def test_the_simulated_device_catches_a_tensor_left_behind():
    with second_device():
        there, here = torch.ones(2, device="cuda"), torch.ones(2)
        assert (there[here.long()] * torch.tensor(2)).device.type == "cuda"
        for mistake in (lambda: there + here, lambda: here[there.long()], there.numpy):
            with pytest.raises((RuntimeError, TypeError)):
                mistake()
        with pytest.raises(RuntimeError, match="training mode"):
            torch.nn.GRU(2, 2).cuda().eval()(there[None])[0].sum().backward()


@pytest.mark.slow
@pytest.mark.parametrize("case", ["real", "generated", "photos", "conditions"])
def test_a_whole_run_leaves_no_tensor_behind(tmp_path, backbones, case):
    with second_device() as device:
        assert whole_run(tmp_path, *cases(backbones)[case]) == {"cuda:0"}
    assert {"conv2d", "lstm", "backward"} <= device.seen


@pytest.mark.usefixtures("two_gpus")
def test_auto_passes_over_a_gpu_that_cannot_run_a_kernel(monkeypatch, capsys):
    broken = {0}
    monkeypatch.setattr(devices, "_trouble_with", lambda d: d.index in broken and f"{d} is too old")
    assert str(choose_device("auto")) == "cuda:1"
    broken.add(1)
    assert str(choose_device("auto")) == "cpu"
    assert "cuda:1 is too old" in capsys.readouterr().err
    with pytest.raises(FuzzGANError, match="cuda:0 is too old"):
        choose_device("cuda")


@pytest.fixture
def npz(tmp_path):
    images = stripes(60, (3, 12, 18), 3)
    np.savez(tmp_path / "d.npz", x=images.pixels, y=images.labels)
    return tmp_path / "d.npz"


def test_a_model_that_needs_a_gpu_is_told_so_on_a_cpu(npz):
    with pytest.raises(FuzzGANError, match="device of its own choosing"):
        fuzzgan.check(NeedsAGpu(models.plain()), npz, settings={"device": "cpu"})


def precisions():
    backends = torch.backends
    parts = (backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn, backends.mkldnn.matmul)
    return [part.fp32_precision for part in parts]


@pytest.mark.parametrize(
    "line",
    [
        "pass",
        "torch.set_float32_matmul_precision('medium')",
        "torch.backends.cuda.matmul.allow_tf32 = True",
        "torch.backends.fp32_precision = 'tf32'",
    ],
)
def test_we_work_in_full_precision_and_the_caller_keeps_theirs(npz, tmp_path, line):
    """The model's own file sets it too, as training scripts do."""
    (tmp_path / "net.py").write_text(f"import torch\nfrom tests.models import plain\n{line}")
    during = set()
    watch = torch.nn.modules.module.register_module_forward_hook
    with restoring_settings(), watch(lambda *_: during.update(precisions())):
        exec(line)
        before = precisions()
        fuzzgan.measure_coverage(f"{tmp_path}/net.py:plain", npz)
        assert precisions() == before
        with pytest.raises(FuzzGANError):
            fuzzgan.check("nowhere.py:net", npz)
        assert precisions() == before
    assert {"ieee"} <= during <= {"ieee", "none"}


@pytest.mark.usefixtures("two_gpus")
def test_the_callers_gpu_stays_the_current_one(monkeypatch):
    chosen = [0]
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: chosen[-1])
    with pytest.raises(FuzzGANError, match="Cannot read the suite"):
        fuzzgan.replay("nowhere", "net.py:build", settings={"device": "cuda:1"})
    assert chosen == [0, torch.device("cuda:1"), 0]
