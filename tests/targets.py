"""A model as a target, fitted as `check` would."""

from pathlib import Path

import torch

from fuzzgan.classifiers.adapter import UsersModel
from fuzzgan.classifiers.fitting import fit
from fuzzgan.classifiers.heads import likely_heads, only_head
from fuzzgan.classifiers.layers import find_layers
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.domains.operations import resized

SHAPE, CPU = (3, 12, 18), torch.device("cpu")
IMAGES = torch.rand(5, *SHAPE, generator=torch.Generator().manual_seed(0))


def target_of(model, classes=3, side=None, **options):
    settings, size = ModelSettings(model="test", **options), (side, side) if side else SHAPE[1:]
    probe = resized(IMAGES, size)

    def choose(heads):
        return [only_head(likely_heads(heads, [classes], None))]

    network = fit(settings, load_model(settings, Path(), model, CPU).model, size, probe, choose)
    return UsersModel(network, find_layers(network, probe, settings.layers), (3, *size))


def sizes(target):
    return dict(zip(target.layers[:-1], target.layer_sizes, strict=False))
