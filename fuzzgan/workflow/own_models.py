"""Loading a user's target and referee again: their code from the user, their weights from us."""

from functools import partial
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
from fuzzgan.target.early import early_head
from fuzzgan.target.layers import stored_layers
from fuzzgan.target.loading import load_model
from fuzzgan.target.model import Tap
from fuzzgan.target.outputs import Head
from fuzzgan.target.settings import ModelSettings, Preprocessing
from fuzzgan.validity.supplied import SuppliedJudge, SuppliedPhotoJudge
from fuzzgan.workflow.moved import relocated
from fuzzgan.workflow.stage import Stage

Answers = list[list[float]]


def own_weights(stage: Stage, name: str) -> Path:
    return stage.folder / "models" / f"{name}.safetensors"


def _few(data: Dataset) -> Images:
    return data.validation[:4] + data.train[:4]


def _probe(data: Dataset, compute: Compute) -> Tensor:
    return to_float(_few(data).pixels, compute.device)


@torch.no_grad()
def answers(network: Adapter, images: Images) -> Answers:
    """Some logits, which change when the model's code does."""
    logits = network(to_float(images.pixels, device_of(network)))[:, :10]
    return list(logits.double().round(decimals=4).tolist())


def alike(now: Answers, then: Answers, rounding: float = 0) -> bool:
    """But for rounding, which differs between machines."""
    ours, theirs = (np.array([value for row in each for value in row]) for each in (now, then))
    tolerance = max(2e-3, rounding) * np.abs(theirs).max(initial=1)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 0, tolerance)


def describe_model(settings: ModelSettings, network: Adapter, data: Dataset) -> dict[str, Any]:
    """All that loads it again, and shows whether it is still the same."""
    return {
        "model": settings.model,
        "output": network.head.name,
        "preprocessing": network.preprocessing.model_dump(),
        "fingerprint": fingerprint(network.model),
        "answers": answers(network, _few(data)),
    }


def _stored_head(heads: list[Head], about: dict[str, Any], classes: int) -> list[Head]:
    """Code that has lost the head is caught by its answers."""
    named = [head for head in heads if head.name == about.get("output")]
    return named or [early_head(heads, classes)]


def _load(stage: Stage, name: str, data: Dataset, compute: Compute) -> Adapter:
    about, given = stage.about_target()["models"][name], stage.given.get(name)
    preprocessing = Preprocessing(**about["preprocessing"])
    spec, root = given if isinstance(given, str) else about["model"], Path()
    if given is None:
        spec, root = relocated(spec, stage.root, stage.later_roots or [stage.root])
    settings = ModelSettings(
        model=spec,
        weights=str(own_weights(stage, name).absolute()),
        size=preprocessing.size,
    )
    loaded = load_model(
        settings, root, given if isinstance(given, nn.Module) else None, compute.device
    )
    choose = partial(_stored_head, about=about, classes=len(data.classes))
    network = Adapter(loaded.model, preprocessing, _probe(data, compute), choose)
    if not alike(answers(network, _few(data)), about["answers"], network.rounding):
        raise FuzzGANError(
            f"{settings.model} no longer answers as this run's {name} did, with the same weights. "
            "Give the code as it was, or start a new run."
        )
    return network


def load_own_target(
    stage: Stage, data: Dataset, compute: Compute
) -> tuple[nn.Module, list[Tap | str]]:
    network, about = _load(stage, "target", data, compute), stage.about_target()
    axes = about["models"]["target"].get("channel_axes")
    if not (layers := stored_layers(network, _probe(data, compute), list(about["layers"]), axes)):
        raise FuzzGANError("The model no longer has this run's layers. Start a new run.")
    return network, layers


def load_own_referee(stage: Stage, data: Dataset, compute: Compute) -> nn.Module:
    judge = SuppliedJudge(_load(stage, "referee", data, compute), len(data.classes))
    photos = stage.about_target()["recipe"] == "photos"
    return SuppliedPhotoJudge(judge, _probe(data, compute)) if photos else judge
