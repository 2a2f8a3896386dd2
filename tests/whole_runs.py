"""Every function of the API on one device, for the real GPU and the simulated one."""

import torch
from safetensors.torch import load_file
from torch import nn

import fuzzgan
from tests import models
from tests.users import SHAPE, SMALL, write_user

BRIEF, KMNC = {"retrain.epochs": 1}, {"coverage.criterion": "kmnc"}
LENIENT = {"check.min_lift": -1, "check.max_gain": 1}


class NeedsAGpu(nn.Module):
    """It makes a CUDA tensor as it runs, keeps a plain tensor, and has a recurrent layer."""

    def __init__(self, body):
        super().__init__()
        self.body, self.rows = body, nn.LSTM(SHAPE[1], 3, 2, batch_first=True, dropout=0.5)
        self.share = torch.full((3,), 0.01)

    def forward(self, x):
        rows = self.rows(x[:, 0])[0][:, -1]
        return self.body(x + torch.zeros(1, device="cuda")) + self.share * rows


def cases(backbones):
    """Channels and settings, for each way of making tests."""
    photos = {"referee.backbone": backbones["test_convnext"], "validity.confidence": 0.2}
    photos |= {"auditor.backbone": backbones["test_vit"], "referee.steps": 10, "auditor.steps": 10}
    photos["rule.search"] = "edit"
    named = {"oracle.backbone": backbones["test_vit"], "oracle.keep": 0.1, "oracle.images": 400}
    generated = {"rule.start": "generated", "validity.confidence": 0.2}
    generated |= {"warm_start.autoencoder_steps": 100, "warm_start.adversarial_steps": 4}
    return {
        "real": (1, SMALL),
        "generated": (1, SMALL | generated),
        "photos": (3, photos),
        "conditions": (3, named),
    }


def whole_run(folder, channels, settings):
    """Gives the devices that the results name."""
    write_user(folder, channels)
    frail = models.plain(channels)
    frail.load_state_dict(load_file(folder / "frail.safetensors"))
    model = fuzzgan.Model(module := NeedsAGpu(frail), mean=0.1, std=0.2)
    short = {
        "fuzz.min_tests": 0 if "oracle.keep" in settings else 4,
        "fuzz.max_tests": 4,
        "refereed.steps": 10,
        "fuzz.max_attempts": 1000,
        "check.max_gain": 1,
    }
    data, out, settings = folder / "images", folder / "run", settings | short
    run = fuzzgan.run(model, data, out, budget="smoke", settings=settings)
    results = [
        run,
        fuzzgan.check(model, data, referee=models.plain(channels), settings=LENIENT),
        fuzzgan.fuzz(out, folder / "more", count=2, model=module, settings=KMNC),
        fuzzgan.retrain(out, folder / "w.safetensors", model=module, settings=BRIEF),
        fuzzgan.measure_coverage(model, data),
        fuzzgan.measure_coverage(model, run.suite),
        replayed := fuzzgan.replay(run.suite, model),
    ]
    assert (run.tests, replayed.accuracy) == (4, 0)
    return {result.device for result in results}
