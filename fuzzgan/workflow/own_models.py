"""Loading a user's target and referee again: their code from the user, their weights from us."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fuzzgan.compute import Compute, device_of
from fuzzgan.data.images import Dataset, Images, to_float
from fuzzgan.errors import FuzzGANError
from fuzzgan.networks.weights import fingerprint
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.layers import find_layers
from fuzzgan.target.loading import load_model
from fuzzgan.target.model import Tap
from fuzzgan.target.settings import ModelSettings, Preprocessing
from fuzzgan.validity.supplied import SuppliedJudge, SuppliedPhotoJudge
from fuzzgan.workflow.stage import Stage

Answers = list[list[float]]


def own_weights(stage: Stage, name: str) -> Path:
    return stage.folder / "models" / f"{name}.safetensors"


def _few(data: Dataset) -> Images:
    return data.validation[:4] + data.train[:4]


def _probe(data: Dataset) -> Tensor:
    return to_float(_few(data).pixels)


@torch.no_grad()
def answers(network: Adapter, images: Images) -> Answers:
    """Some logits, which change when the model's code does."""
    logits = network(to_float(images.pixels, device_of(network)))[:, :10]
    return list(logits.double().round(decimals=4).tolist())


def alike(now: Answers, then: Answers) -> bool:
    """But for rounding, which differs between machines."""
    ours, theirs = (np.array([value for row in each for value in row]) for each in (now, then))
    tolerance = 2e-3 * np.abs(theirs).max(initial=1)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 0, tolerance)


def describe_model(settings: ModelSettings, network: Adapter, data: Dataset) -> dict[str, Any]:
    """All that loads it again, and shows whether it is still the same."""
    return {
        "model": settings.model,
        "layers": settings.layers,
        "preprocessing": network.preprocessing.model_dump(),
        "fingerprint": fingerprint(network.model),
        "answers": answers(network, _few(data)),
    }


def _load(stage: Stage, name: str, data: Dataset) -> Adapter:
    about, given = stage.about_target()["models"][name], stage.given.get(name)
    preprocessing = Preprocessing(**about["preprocessing"])
    settings = ModelSettings(
        model=given if isinstance(given, str) else about["model"],
        weights=str(own_weights(stage, name).absolute()),
        size=preprocessing.size,
    )
    root = Path() if isinstance(given, str) else stage.root
    model = load_model(settings, root, given if isinstance(given, nn.Module) else None)
    network = Adapter(model, preprocessing, _probe(data), len(data.classes))
    if not alike(answers(network, _few(data)), about["answers"]):
        raise FuzzGANError(
            f"{settings.model} no longer answers as this run's {name} did, with the same weights. "
            "Give the code as it was, or start a new run."
        )
    return network


def load_own_target(
    stage: Stage, data: Dataset, compute: Compute
) -> tuple[nn.Module, list[Tap | str]]:
    network, about = _load(stage, "target", data), stage.about_target()
    layers = find_layers(network, _probe(data), about["models"]["target"]["layers"])
    if [getattr(layer, "name", layer) for layer in layers] != list(about["layers"]):
        raise FuzzGANError("The model no longer has this run's layers. Start a new run.")
    return network.to(compute.device), layers


def load_own_referee(stage: Stage, data: Dataset, compute: Compute) -> nn.Module:
    judge = SuppliedJudge(_load(stage, "referee", data), len(data.classes))
    photos = stage.about_target()["recipe"] == "photos"
    return (SuppliedPhotoJudge(judge, _probe(data)) if photos else judge).to(compute.device)
