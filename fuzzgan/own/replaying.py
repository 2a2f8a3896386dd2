"""Running a suite against a user's model, with no run at hand."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from fuzzgan.compute import Compute, in_batches
from fuzzgan.data.images import to_float
from fuzzgan.data.listing import composed
from fuzzgan.errors import FuzzGANError, some
from fuzzgan.evaluation.replay import Replay, outcomes
from fuzzgan.fuzzing.review import load_reviewed
from fuzzgan.fuzzing.suite import Suite
from fuzzgan.networks.weights import fingerprint
from fuzzgan.own.examination import PROBE_IMAGES
from fuzzgan.target import preflight
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.early import early_head
from fuzzgan.target.fitting import fit, published
from fuzzgan.target.heads import likely_heads, only_head
from fuzzgan.target.loading import load_model
from fuzzgan.target.model import predict
from fuzzgan.target.outputs import Head
from fuzzgan.target.settings import ModelSettings, Preprocessing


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


def _own_input(suite: Suite) -> Preprocessing:
    channels, *size = suite.summary["image_shape"]
    # The paper's targets take plain pixels.
    plain = {"channels": channels, "size": size, "mean": 0, "std": 1}
    return Preprocessing(**suite.summary["preprocessing"] or plain)


def _answers_as_before(network: Adapter, suite: Suite) -> bool:
    """Given the suite's input. A wrapper round the same weights changes their fingerprint."""
    with suppress(FuzzGANError), network.trying(**dict(_own_input(suite))):
        return torch.equal(predict(network, suite.tests.pixels), suite.predicted)
    return False


def _changes(network: Adapter, suite: Suite) -> list[str]:
    now, then = network.preprocessing, _own_input(suite)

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


def replay_on(
    folder: Path,
    lists: Sequence[Path],
    settings: ModelSettings,
    given: nn.Module | None,
    classes: Sequence[str] | None,
    min_accuracy: float | None,
    compute: Compute,
) -> Replay:
    suite, left_out = load_reviewed(folder, lists)
    names = [composed(name) for name in classes or suite.summary["classes"]]
    if lacking := [name for name in suite.summary["classes"] if name not in names]:
        raise FuzzGANError(f"The suite has classes that --classes lacks: {some(lacking)}")
    fitted = fit_to_suite(settings, given, suite, compute.device)
    preflight.check_classes(network := fitted.network, names, "suite")
    with torch.no_grad():
        logits = in_batches(lambda x: network(to_float(x, compute.device)), suite.tests.pixels)
    if logits.isnan().any():  # argmax would call that a class, and might pass the gate.
        raise FuzzGANError("The model's outputs are NaN for some tests.")
    fixed, failing = outcomes(suite, logits.argmax(1), names)
    accuracy, notes = len(fixed) / len(suite.tests), list(fitted.notes)
    if resampled := "size" in fitted.changes:
        sizes = suite.summary["image_shape"][1:], network.preprocessing.size
        notes.append(
            "The tests were resampled from {}x{} to {}x{}, which alone undoes some faults.".format(
                *sizes[0], *sizes[1]
            )
        )
    changes = fitted.changes + ([] if names == suite.summary["classes"] else ["class order"])
    if in_disguise := bool(changes) and (fitted.same_weights or _answers_as_before(network, suite)):
        notes.append(
            f"This is the suite's own model with another {' and '.join(changes)}. "
            "That mends nothing, so it passes no gate."
        )
    return Replay(
        tests=len(suite.tests),
        accuracy=accuracy,
        min_accuracy=min_accuracy,
        passed=not min_accuracy or (accuracy >= min_accuracy and not in_disguise),
        same_model=fitted.same_weights,
        mean=network.preprocessing.mean,
        std=network.preprocessing.std,
        fixed=fixed,
        failing=failing,
        left_out=left_out,
        resampled=resampled,
        problems=suite.summary["problems"],
        notes=notes,
        device=str(compute.device),
    )
