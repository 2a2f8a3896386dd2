"""Fitting a user's model to a suite, with no run at hand."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from fuzzgan.checking.examination import PROBE_IMAGES
from fuzzgan.classifiers import preflight
from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.early import early_head
from fuzzgan.classifiers.fitting import choose_size, fit, inheriting
from fuzzgan.classifiers.heads import likely_heads, only_head
from fuzzgan.classifiers.loading import ModelObject, load_model
from fuzzgan.classifiers.outputs import Head
from fuzzgan.classifiers.published import published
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
    settings: ModelSettings, given: ModelObject | None, suite: Suite, device: torch.device
) -> Fitted:
    """What the user has not said is as for the suite's own target. Tests are never cropped."""
    if not suite.tests:
        raise FuzzGANError(f"The suite in {suite.folder} has no tests.")
    old = suite.summary.get("old")
    # timm builds a transformer for a size. The two models of a comparison may each have their own.
    stored = None if old or not settings.model.startswith("timm:") else own_input(suite).size
    sized = settings.model_copy(update={"size": settings.size or stored})
    loaded = load_model(sized, Path(), given, device, suite.summary["weights_key"])
    digest, known = fingerprint(loaded.model), published(loaded.model)
    same = digest == suite.summary["target_fingerprint"]
    if not same and old and digest == old["fingerprint"]:
        suite = replace(suite, summary=suite.summary | old)
    usual = own_input(suite)
    size = choose_size(sized, loaded.model, []) if known.size and known.is_fixed else None
    size = size or settings.size or usual.size
    # Another of a library's architectures has a normalisation of its own.
    is_alike = same or (known.architecture or "") == suite.summary["timm_architecture"]
    if suite.summary["preprocessing"]:
        settings = inheriting(settings, loaded.model, usual, is_alike)
    probe = to_float(suite.tests.pixels[:PROBE_IMAGES].repeat(2, 1, 1, 1), device)
    choose = partial(_heads, suite=suite, same_weights=same, name=settings.output)
    network = fit(settings, loaded.model, size, probe, choose)
    preflight.check_outputs(network, probe)
    changes = _changes(network, suite)
    if settings.output is not None and suite.summary["output"] is None and network.head.name:
        changes.append("output")
    return Fitted(network, probe, same, changes, loaded.notes)
