"""Fitting a user's model to a suite, with no run at hand."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from fuzzgan.checking.examination import PROBE_IMAGES
from fuzzgan.classifiers import preflight
from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.early import early_head
from fuzzgan.classifiers.fitting import fit
from fuzzgan.classifiers.formats.timm import published
from fuzzgan.classifiers.heads import likely_heads, only_head
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.outputs import Head
from fuzzgan.classifiers.settings import ModelSettings, Preprocessing
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import to_float
from fuzzgan.networks.weights import fingerprint
from fuzzgan.suites.suite import Suite


@dataclass(frozen=True)
class Fitted:
    """`changes` are what differs from how the suite's own model was run."""

    network: Adapter
    probe: Tensor
    same_weights: bool
    changes: list[str]
    notes: list[str]


def _heads(heads: list[Head], suite: Suite, same_weights: bool, name: str | None) -> list[Head]:
    """The suite's own model is read as it was, and another by that head if nothing else tells."""
    classes, own = len(suite.summary["classes"]), suite.summary["output"]
    if name is None and same_weights:
        if own is None:
            return [early_head(heads, classes)]
        if any(head.name == own for head in heads):
            name = own
    likely = likely_heads(heads, [classes], name)
    return [only_head([head for head in likely if head.name == own] or likely)]


def own_input(suite: Suite) -> Preprocessing:
    channels, *size = suite.summary["image_shape"]
    # The paper's targets take plain pixels.
    plain = {"channels": channels, "size": size, "mean": 0, "std": 1}
    return Preprocessing(**suite.summary["preprocessing"] or plain)


def _changes(network: Adapter, suite: Suite) -> list[str]:
    now, then = network.preprocessing, own_input(suite)

    def normalisation(each: Preprocessing) -> list[float]:
        return [value for values in (each.mean, each.std) for value in (3 * values)[:3]]

    differences = {
        "size": now.size != then.size,
        "normalisation": normalisation(now) != normalisation(then),
        "channel order": now.channel_order != then.channel_order,
        "output": suite.summary["output"] not in (None, network.head.name),
    }
    return [name for name, differs in differences.items() if differs]


def fit_to_suite(
    settings: ModelSettings, given: nn.Module | None, suite: Suite, device: torch.device
) -> Fitted:
    """What the user has not said is as for the suite's own target. Tests are never cropped."""
    if not suite.tests:
        raise FuzzGANError(f"The suite in {suite.folder} has no tests.")
    size = settings.size or tuple(suite.summary["image_shape"][1:])
    sized = settings.model_copy(update={"size": size})
    loaded = load_model(sized, Path(), given, device, suite.summary["weights_key"])
    same = fingerprint(loaded.model) == suite.summary["target_fingerprint"]
    # Another of timm's architectures has a normalisation of its own.
    named = published(settings, loaded.model).get("architecture")
    usual = named in (None, suite.summary["timm_architecture"]) and suite.summary["preprocessing"]
    keys = ("mean", "std", "channel_order")
    values = {key: getattr(settings, key) or (usual or {}).get(key) for key in keys}
    probe = to_float(suite.tests.pixels[:PROBE_IMAGES].repeat(2, 1, 1, 1), device)
    choose = partial(_heads, suite=suite, same_weights=same, name=settings.output)
    network = fit(settings.model_copy(update=values), loaded.model, size, probe, choose)
    preflight.check_outputs(network, probe)
    changes = _changes(network, suite)
    if settings.output is not None and suite.summary["output"] is None and network.head.name:
        changes.append("output")
    return Fitted(network, probe, same, changes, loaded.notes)
