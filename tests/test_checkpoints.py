"""Checkpoints as training scripts and transformers write them."""

import datetime
import enum
import os
import subprocess
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.networks.weights import fingerprint
from tests import models
from tests.targets import CPU

WOKEN = []


def load(path, model=None, usual_key=None, **options):
    settings = ModelSettings(model="test", weights=str(path), **options)
    return load_model(settings, path.parent, model or models.plain(), CPU, usual_key)


@dataclass
class Config:
    rate: float

    def __setstate__(self, state):
        WOKEN.append(state)


class Mode(enum.Enum):
    FAST = 1


class Options(dict):
    pass


class History(list):
    pass


@pytest.mark.parametrize(
    "extra",
    [
        np.array(["cat", "dog"]),
        np.array(["cat", None], object),
        np.random.default_rng(0),
        (datetime.date(2020, 1, 2), datetime.datetime.now(datetime.UTC), datetime.timedelta(1)),
        datetime.datetime(2020, 1, 2, tzinfo=ZoneInfo("UTC")),
        (Decimal(1), {1}, frozenset([1]), range(3), deque([1, 2]), b"x", np.float16(1)),
        pd.DataFrame({"loss": [1.0], "name": ["a"]}),
        (Config(0.1), Mode.FAST, Options(a=1), nn.CrossEntropyLoss(), nn.functional.relu),
        History([1, 2]),
    ],
    ids=lambda extra: type(extra).__name__,
)
def test_data_beside_the_weights_is_passed_over_and_never_woken(tmp_path, extra):
    torch.save({"extra": extra, "model": (model := models.plain()).state_dict()}, tmp_path / "w.pt")
    assert fingerprint(load(tmp_path / "w.pt").model) == fingerprint(model)
    assert WOKEN == []


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("function", [os.system, os.mkdir, eval, subprocess.Popen, torch.load])
def test_a_file_that_would_call_something_is_refused(tmp_path, monkeypatch, function, zipped):
    class Trap:
        def __reduce__(self):
            return function, ("true",)

    monkeypatch.chdir(tmp_path)
    content = {"model": models.plain().state_dict(), "x": Trap()}
    torch.save(content, path := tmp_path / "w.pt", _use_new_zipfile_serialization=zipped)
    with pytest.raises(FuzzGANError, match="could run code"):
        load(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_whole_pickled_model_is_refused(tmp_path):
    torch.save(models.plain(), tmp_path / "w.pt")
    with pytest.raises(FuzzGANError, match=r"could run code.*state_dict"):
        load(tmp_path / "w.pt")


@pytest.mark.parametrize("flat", [False, True])
def test_the_set_that_was_taken_is_named_and_another_can_be_chosen(tmp_path, flat):
    both = nn.ModuleDict({"model_ema": models.plain(), "model": models.plain()})
    nested = {name: model.state_dict() for name, model in both.items()}
    torch.save({"state_dict": both.state_dict()} if flat else nested, path := tmp_path / "w.pt")
    usual, chosen = load(path), load(path, weights_key="model_ema")
    assert fingerprint(usual.model) == fingerprint(both["model"])
    assert "model'" in usual.notes[0]
    assert "model_ema: choose with --weights-key" in usual.notes[0]
    for each in (chosen, load(path, usual_key=chosen.weights_key)):
        assert fingerprint(each.model) == fingerprint(both["model_ema"])
    with pytest.raises(FuzzGANError, match=r"no weights under 'ema'.*model_ema"):
        load(path, weights_key="ema")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "shard"), [("", "1GB"), ("model.safetensors", "1GB"), ("", "2KB")]
)
def test_what_save_pretrained_wrote_loads_into_its_model(tmp_path, place, shard):
    from transformers import ViTConfig, ViTForImageClassification

    def vit(labels=3):
        shape = {"hidden_size": 8, "intermediate_size": 8, "image_size": 12, "patch_size": 6}
        layers = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_labels": labels}
        return ViTForImageClassification(ViTConfig(**shape, **layers))

    (saved := vit()).save_pretrained(tmp_path, max_shard_size=shard)
    assert fingerprint(load(tmp_path / place, vit()).model) == fingerprint(saved)
    assert fingerprint(load(tmp_path / place, nn.Sequential(vit())).model[0]) == fingerprint(saved)
    with pytest.raises(FuzzGANError, match="do not fit"):
        load(tmp_path / place, vit(labels=5))


def test_an_average_without_buffers_takes_those_of_the_model(tmp_path):
    plain, average = models.in_train_mode(), models.in_train_mode()
    plain[0].running_mean += 1
    content = {"model": plain.state_dict(), "model_ema": dict(average.named_parameters())}
    torch.save(content | {"swa": average}, path := tmp_path / "w.pt")
    assert "holds model_ema, swa (no state dict)" in load(path, models.in_train_mode()).notes[0]
    average[0].running_mean += 1
    chosen = load(path, models.in_train_mode(), weights_key="model_ema")
    assert fingerprint(chosen.model) == fingerprint(average)
