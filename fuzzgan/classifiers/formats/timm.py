"""timm:NAME."""

from typing import Any

import torch
from torch import nn

from fuzzgan.classifiers.published import Cropping, Published, publish
from fuzzgan.classifiers.settings import ModelSettings, Request
from fuzzgan.classifiers.state import read_state
from fuzzgan.core.errors import FuzzGANError

MODES = {"center": "cover", "squash": "stretch", "border": "within"}
CROP_SHARE = 0.875


def described_by(known: dict[str, Any], settings: ModelSettings) -> Published:
    mode, share = MODES[known.get("crop_mode") or "center"], known.get("crop_pct") or CROP_SHARE
    return Published(
        size=(known["input_size"][1], known["input_size"][2]),
        is_fixed=bool(known.get("fixed_input_size")) and not settings.size,
        mean=list(known["mean"]),
        std=list(known["std"]),
        cropping=Cropping(mode, share, known.get("interpolation", "bilinear")),
        architecture=known["architecture"],
        is_pretrained=not settings.weights,
    )


def from_timm(request: Request) -> nn.Module | None:
    """The weights say how many classes and channels it has."""
    settings, weights = request.settings, request.weights
    if (name := settings.model.removeprefix("timm:")) == settings.model:
        return None
    import timm  # It takes seconds.

    described, options = timm.get_pretrained_cfg(name), dict[str, Any]()
    if described is None:
        raise FuzzGANError(f"timm has no model called {name}.")
    if described.fixed_input_size and settings.size:
        options["img_size"] = settings.size
    if weights:
        with torch.device("meta"):
            outline = timm.create_model(name, **options)
        state = read_state(weights, outline, settings.weights_key, request.usual_key).state
        for option, layers, axis in (
            ("num_classes", described.classifier, 0),
            ("in_chans", described.first_conv, 1),
        ):
            layer = layers[0] if isinstance(layers, tuple) else layers
            if f"{layer}.weight" in state:
                options[option] = state[f"{layer}.weight"].shape[axis]
    model: nn.Module = timm.create_model(name, pretrained=not weights, **options)
    return publish(model, described_by(vars(model)["pretrained_cfg"], settings))
