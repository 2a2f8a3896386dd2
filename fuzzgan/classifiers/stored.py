"""A user's model in a run: their code, our copy of its weights, and proof that it is the same."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.early import early_head
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.opaque import Opaque
from fuzzgan.classifiers.outputs import Head
from fuzzgan.classifiers.settings import ModelSettings, Preprocessing
from fuzzgan.core.compute import device_of
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Dataset, Images, to_float
from fuzzgan.networks.weights import fingerprint

Answers = list[list[float]]
FILES = (".safetensors", ".onnx", ".pt2")


def few_of(data: Dataset) -> Images:
    return data.validation[:4] + data.train[:4]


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
        "answers": answers(network, few_of(data)),
    } | ({"own_weights": settings.weights} if isinstance(network.model, Opaque) else {})


def _stored_head(heads: list[Head], about: dict[str, Any], classes: int) -> list[Head]:
    """Code that has lost the head is caught by its answers."""
    named = [head for head in heads if head.name == about.get("output")]
    return named or [early_head(heads, classes)]


def _file_and_name(spec: str) -> tuple[Path, str]:
    place, _, name = spec.rpartition(":")
    if place == "hf" or not place or Path(spec).suffix.lower() in FILES:
        return Path(spec.removeprefix("hf:")), ""
    return Path(place if place.endswith(".py") else place.partition(".")[0]), f":{name}"


def _holds(root: Path, file: Path) -> bool:
    """A module is a file or a folder."""
    return (root / file).exists() or (root / f"{file}.py").is_file()


def _relocated(spec: str, old_root: Path, roots: list[Path]) -> tuple[str, Path]:
    """The model's name, and the first of `roots` that holds its code, unless it is installed."""
    file, name = _file_and_name(spec)
    if file.is_absolute() and file.is_relative_to(old_root):
        file = file.relative_to(old_root)
        spec = f"{file}{name}"
    found = [root for root in roots if _holds(root, file.expanduser())]
    if not found and file.suffix and not spec.startswith("hf:"):
        raise FuzzGANError(
            f"This run's model is {spec}, and there is no {file} here or where the run was made. "
            "Say where it is now with --model, or for a referee with --referee."
        )
    return spec, found[0] if found else Path()


@dataclass(frozen=True)
class Code:
    """Where a run's models are now. `given` has a "target" or "referee", as an object or a name.

    The run was made in `root`, which may since have moved to one of `later_roots`.
    """

    root: Path
    later_roots: list[Path]
    given: dict[str, Any] = field(default_factory=dict)


def load_again(
    role: str, about: dict[str, Any], folder: Path, code: Code, data: Dataset, device: torch.device
) -> Adapter:
    """`about` is from `describe_model`, and the weights are in `folder`."""
    preprocessing, given = Preprocessing(**about["preprocessing"]), code.given.get(role)
    spec, root = given if isinstance(given, str) else about["model"], Path()
    if given is None:
        spec, root = _relocated(spec, code.root, code.later_roots)
    # A model that gives only scores is not copied into a run.
    weights = about.get("own_weights", str((folder / f"{role}.safetensors").absolute()))
    settings = ModelSettings(model=spec, weights=weights, size=preprocessing.size)
    model = load_model(settings, root, None if isinstance(given, str) else given, device).model
    if isinstance(model, Opaque) and fingerprint(model) != about["fingerprint"]:
        raise FuzzGANError(f"{spec} has changed since this run. Restore it, or start a new run.")
    choose = partial(_stored_head, about=about, classes=len(data.classes))
    network = Adapter(model, preprocessing, few_of(data).on(device)[0], choose)
    if not alike(answers(network, few_of(data)), about["answers"], network.rounding):
        raise FuzzGANError(
            f"{spec} no longer answers as this run's {role} did, with the same weights. "
            "Give the code as it was, or start a new run."
        )
    return network
