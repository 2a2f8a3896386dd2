"""`make gpu-check` runs these."""

from dataclasses import replace

import pytest
import torch

import fuzzgan
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.devices import set_up
from fuzzgan.core.settings import general_settings
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import fingerprint, load_network, save_network
from fuzzgan.training import loop
from fuzzgan.training.batches import Batches
from fuzzgan.training.descent import Descent
from tests.shipped import FromBytes, frail
from tests.trainers import TRAININGS, trainers_for
from tests.users import SHAPE, write_user
from tests.whole_runs import cases, whole_run

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"),
]


@pytest.fixture
def gpu(params):
    return set_up(
        general_settings(params | {"device": "cuda", "cuda": dict.fromkeys(params["cuda"], False)})
    )


def fast(compute):
    return replace(compute, bfloat16=True, data_on_device=True, graphs=True)


@pytest.mark.parametrize("name", TRAININGS)
def test_every_training_runs_plainly_and_as_a_graph(subject, gpu, name):
    """A step that waited for the host could not be recorded. 64 steps replay all 15 layers."""
    for compute, steps in ((gpu, 8), (fast(gpu), 64)):
        network, *_, curves = trainers_for(*subject, steps=steps)[name](compute)
        assert curves[-1]["step"] == steps
        assert all(parameter.isfinite().all() for parameter in network.parameters())


def test_a_graph_follows_new_batches_noise_rates_and_phases_and_resumes(data, gpu, tmp_path):
    def fit(compute, steps):
        with compute.seeded():
            line = torch.nn.Linear(data.train.pixels[0].numel(), 1).to(compute.device)
        descend = Descent({line: 0.001}, compute)

        def step(images, labels, phase):
            guess = line(images.flatten(1) + torch.randn_like(images).flatten(1))[:, 0]
            descend(loss := (guess - labels - phase).square().mean())
            return {"loss": loss}

        batches = Batches(data.train, 16, compute)
        schedule = loop.Schedule(batches, steps, lambda n: 1 / (n + 1), lambda n: n % 2)
        return [point["loss"] for point in loop.train("", step, schedule, [line, descend], compute)]

    graphed = replace(gpu, data_on_device=True, graphs=True, checkpoint=tmp_path / "state.pt")
    fit(graphed, 15)
    assert fit(graphed, 40) == pytest.approx(fit(gpu, 40), rel=1e-3)


def test_weights_from_a_gpu_give_the_same_outputs_on_a_cpu(subject, gpu, compute, tmp_path):
    data, _ = subject
    network, _ = trainers_for(*subject)["classifier"](fast(gpu))
    save_network(network, tmp_path / "target.safetensors")
    loaded = load_network(TARGET_KINDS, tmp_path / "target.safetensors", compute)
    assert fingerprint(loaded) == fingerprint(network)
    on_gpu, on_cpu = (
        WhiteBox(each, each.layers, data.shape).observe(data.test.on(device)[0]).logits.cpu()
        for each, device in ((network, gpu.device), (loaded, "cpu"))
    )
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("case", ["real", "generated", "photos", "conditions"])
def test_every_function_of_the_api_runs_on_the_gpu(tmp_path, backbones, case):
    before = torch.backends.cudnn.allow_tf32
    assert whole_run(tmp_path, *cases(backbones)[case]) == {"cuda:0"}
    assert torch.backends.cudnn.allow_tf32 == before


def test_an_exported_model_is_compared_with_a_function_on_the_gpu(tmp_path, monkeypatch):
    monkeypatch.chdir(write_user(tmp_path, channels=3))
    torch.export.save(torch.export.export(frail(), (torch.zeros(4, 3, *SHAPE),)), "old.pt2")
    new = FromBytes(frail()).requires_grad_(False)
    found = fuzzgan.compare(
        fuzzgan.Model("old.pt2", mean=0.1, std=0.2),
        lambda batch: new(torch.from_numpy(batch)),
        "images/val",
        "run",
        budget="smoke",
        settings={"oracle.kind": "none"},
    )
    assert (found.device, found.verdict, found.regressions) == ("cuda:0", "no different", 0)
