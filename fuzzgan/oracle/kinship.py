"""Whether two networks share a backbone, and so are likely to share mistakes."""

import re
from collections import Counter

import torch
from torch import nn

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.networks.backbone import BackboneSettings

# Families that go by several class names.
ALIASES = {"visiontransformer": "vit", "dinov": "vit", "deit": "vit"}
FAMILIES = re.compile(r"convnext|visiontransformer|vit(?=model|for|$)|dinov|deit|resnet")
MAX_SHARED_SHAPES = 0.6


def _families(network: nn.Module) -> set[str]:
    names = {type(module).__name__.lower() for module in network.modules()}
    return {ALIASES.get(found, found) for name in names for found in FAMILIES.findall(name)}


def _shapes(network: nn.Module) -> Counter[tuple[int, ...]]:
    """Without axes of 1: a 1×1 convolution and a dense layer are the same thing."""
    shapes = (tuple(size for size in weight.shape if size > 1) for weight in network.parameters())
    return Counter(shape for shape in shapes if len(shape) > 1)


def related(target: nn.Module, backbone: nn.Module) -> bool:
    """By the family's name, at any size; or, however it was written, by the weights' shapes."""
    theirs = _shapes(backbone)
    shared = (_shapes(target) & theirs).total() / theirs.total()
    return bool(_families(target) & _families(backbone)) or shared > MAX_SHARED_SHAPES


def is_related(model: nn.Module, backbone: BackboneSettings) -> bool:
    import timm  # It takes seconds.

    if not timm.is_model(backbone.model):
        raise FuzzGANError(f"timm has no backbone called {backbone.model}.")
    with torch.device("meta"):
        return related(model, timm.create_model(backbone.model, num_classes=0))
