"""What `check` catches, and what it chooses."""

import re
from copy import deepcopy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

import fuzzgan
from fuzzgan import FuzzGANError, Model
from fuzzgan.checking.examination import examine
from fuzzgan.checking.recipes import make_plan
from fuzzgan.checking.settings import OwnSubject
from fuzzgan.data.images import Images
from fuzzgan.params import own_policy
from tests import models
from tests.making import ROOT, stripes
from tests.users import SHAPE, trained

IMAGES = stripes(300, (3, *SHAPE), 3)
EDIT = {"rule.search": "edit"}


@pytest.fixture(scope="module")
def good():
    return trained(IMAGES, steps=60)


@pytest.fixture(scope="module")
def npz(tmp_path_factory):
    np.savez(path := tmp_path_factory.mktemp("check") / "d.npz", x=IMAGES.pixels, y=IMAGES.labels)
    return path


def check(model, data, **options):
    return fuzzgan.check(Model(model, mean=0.1, std=0.2), data, **options)


def test_a_good_model_is_described(good, npz):
    assert check(good, npz).images["train"] == 0
    found = check(good, npz, settings=EDIT)
    assert found.accuracy > 0.95
    assert found.images == {"train": 210, "validation": 60, "test": 30}
    assert (found.shape, found.layers) == ((3, *SHAPE), {"1": 6, "logits": 3})
    assert (found.recipe, found.start) == ("photos", "real")
    assert "no held-out split" in found.notes[0]


def test_a_wrong_class_order_is_caught_with_the_cure(good, npz):
    model = deepcopy(good)
    for tensor in (model[-1].weight, model[-1].bias):
        tensor.data = tensor.data[[1, 2, 0]]
    with pytest.raises(FuzzGANError, match=r"near chance.*--classes 1,2,0$"):
        check(model, npz)
    with pytest.raises(FuzzGANError, match=r"--classes 1,2,0$"):
        check(model, npz, classes=["a", "b", "c"])
    assert check(model, npz, classes=["1", "2", "0"]).accuracy > 0.95


def test_a_wrong_normalisation_is_caught_with_a_cure_that_works(good, npz):
    with pytest.raises(FuzzGANError, match="normalisation looks wrong") as caught:
        fuzzgan.check(Model(good, mean=-5, std=0.2), npz)
    words = str(caught.value).split()
    mean, std = (words[words.index(option) + 1] for option in ("--mean", "--std"))
    assert fuzzgan.check(Model(good, mean=mean, std=std), npz).accuracy > 0.9


def test_untrained_weights_are_not_blamed_on_the_class_order(npz):
    with pytest.raises(FuzzGANError, match=r"near chance\. Check that it has its trained"):
        check(models.plain(), npz)


class Around(nn.Module):
    def __init__(self, body, run):
        super().__init__()
        self.body, self.run = body, run

    def forward(self, x):
        return self.run(self.body, x)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda body, x: body(x) * 1e-3 + torch.tensor([9, 0, 0]), "near chance.*--weights"),
        (lambda body, x: body(x.detach()), "no gradients"),
        (lambda body, x: torch.inference_mode()(body.forward)(x), "no gradients"),
        (lambda body, x: body(x.round()), "no gradients"),
        (lambda body, x: body(x + (0 * x).sqrt()), "gradients are NaN"),
        (lambda body, x: body(F.dropout(x)), "random.*F.dropout"),
        (lambda body, x: body(x) * torch.nan, "outputs are NaN"),
        (lambda body, x: body(x - x.mean(0)), "rest of its batch"),
        (lambda body, x: body(x)[:, :2], "2 classes and the data 3"),
    ],
)
def test_an_unfit_model_is_refused(good, npz, run, message):
    with pytest.raises(FuzzGANError, match=message):
        check(Around(good, run), npz, settings=EDIT)


def test_a_referee_must_be_another_model_of_the_same_classes(good, npz):
    with pytest.raises(FuzzGANError, match=r"referee.*the target itself"):
        check(good, npz, referee=deepcopy(good))
    with pytest.raises(FuzzGANError, match="referee has 7 classes"):
        check(good, npz, referee=models.plain(classes=7))
    with pytest.raises(FuzzGANError, match=r"referee.*right on only"):
        check(good, npz, referee=models.plain())


@pytest.mark.parametrize(
    ("settings", "start"),
    [
        ({}, "real"),
        ({"rule.min_class_images": 70}, "generated"),
        ({"rule.min_class_images": 71}, "real"),
        ({"rule.min_class_images": 70, "rule.max_drawing_side": 17}, "real"),
        ({"rule.start": "generated"}, "generated"),
    ],
)
def test_the_rule_for_starting_from_real_images(tmp_path, settings, start):
    grey = stripes(300, (1, *SHAPE), 3)
    np.savez(tmp_path / "d.npz", x=grey.pixels, y=grey.labels)
    assert check(trained(grey, 30), tmp_path / "d.npz", settings=settings).start == start


@pytest.mark.parametrize("key", ["refered.steps", "refereed.step", "rule.strat", "check.x"])
def test_a_mistyped_setting_is_named(good, npz, key):
    with pytest.raises(FuzzGANError, match=f"{key.partition('.')[0]}.*: unknown key"):
        check(good, npz, settings={key: 1})


def plan_for(model, npz, params, compute, policy=None, changes=None):
    policy = own_policy(
        params, "quick", {"check.min_lift": -1, "check.max_gain": 1} | EDIT | (policy or {})
    )
    found = examine(
        OwnSubject(model="test", data=str(npz), size=32), policy, ROOT, {"target": model}, compute
    )
    return make_plan(found, policy, params, "quick", changes or {})


@pytest.mark.parametrize(
    ("name", "spared"), [("test_convnext", "referee"), ("test_vit", "auditor")]
)
def test_no_judge_shares_the_targets_backbone(npz, params, compute, name, spared):
    import timm

    options = {"img_size": 32} if name == "test_vit" else {}
    settings = plan_for(
        timm.create_model(name, num_classes=3, **options), npz, params, compute
    ).settings
    spare = params["own_defaults"]["spare_backbone"]["model"]
    judges = {judge: getattr(settings, judge).backbone.model for judge in ("referee", "auditor")}
    assert [judge for judge, model in judges.items() if model == spare] == [spared]


def test_a_costly_model_gets_fewer_steps_unless_they_are_set(good, npz, params, compute):
    usual, tight = params["own_defaults"], {"effort.gflops.photos": 1e-9}
    assert (
        plan_for(good, npz, params, compute).settings.refereed.steps
        == usual["photos"]["refereed"]["steps"]["quick"]
    )
    assert (
        plan_for(good, npz, params, compute, tight).settings.refereed.steps
        == usual["effort"]["floors"]["refereed.steps"]
    )
    assert (
        plan_for(good, npz, params, compute, tight, {"refereed.steps": 999}).settings.refereed.steps
        == 999
    )


def coloured(tints):
    """Stripes whose colour gives the class, and where that is shared, their height."""
    tints = torch.tensor(tints)[IMAGES.labels, :, None, None]
    return Images((IMAGES.pixels[:, :1] * tints).byte(), IMAGES.labels)


@pytest.mark.parametrize(
    "tints", [[[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0.6, 0.2, 0], [0, 0, 0.3]]]
)
def test_a_model_trained_on_bgr_is_told_so(tmp_path, tints):
    images = coloured(tints)
    np.savez(path := tmp_path / "d.npz", x=images.pixels, y=images.labels)
    model = trained(Images(images.pixels.flip(1), images.labels), steps=60)
    with pytest.raises(FuzzGANError, match=r"images[^.]*\. The channel order.*--channel-order bgr"):
        check(model, path)
    found = fuzzgan.check(Model(model, mean=0.1, std=0.2, channel_order="bgr"), path)
    assert found.accuracy > 0.95


class TwoArguments(nn.Module):
    def forward(self, x, mask):
        return x


def test_advice_names_the_true_cause_and_no_other(good, npz):
    def fail(*_):
        raise KeyError("config")

    for model, cause in (
        (TwoArguments(), "'mask'.*\n.*images and nothing else"),
        (Around(good, lambda *_, meta=None: meta.size(0)), "NoneType"),
        (nn.Module(), "images and nothing else"),
        (Around(good, fail), "KeyError: 'config'$"),
    ):
        with pytest.raises(FuzzGANError, match=cause) as caught:
            check(model, npz)
        assert not re.search("--size|a channel|normalisation", str(caught.value))
