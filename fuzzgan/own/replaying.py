"""Running a suite against a user's model, with no run at hand."""

from collections.abc import Sequence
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
from fuzzgan.target.fitting import fit, published
from fuzzgan.target.loading import load_model
from fuzzgan.target.settings import ModelSettings


def fit_to_suite(
    settings: ModelSettings, given: nn.Module | None, suite: Suite
) -> tuple[Adapter, Tensor]:
    """What the user has not said is as it was for the suite's own target."""
    if not suite.tests:
        raise FuzzGANError(f"The suite in {suite.folder} has no tests.")
    size = settings.size or tuple(suite.summary["image_shape"][1:])
    model = load_model(settings.model_copy(update={"size": size}), Path(), given)
    # Another of timm's architectures has a normalisation of its own.
    named = published(settings, model).get("architecture")
    usual = named in (None, suite.summary["timm_architecture"]) and suite.summary["preprocessing"]
    values = {key: getattr(settings, key) or (usual or {}).get(key) for key in ("mean", "std")}
    settings = settings.model_copy(update=values)
    probe = to_float(suite.tests.pixels[:PROBE_IMAGES].repeat(2, 1, 1, 1))
    network = fit(settings, model, size, probe, len(suite.summary["classes"]))
    preflight.check_outputs(network, probe)
    return network, probe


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
    network, _ = fit_to_suite(settings, given, suite)
    preflight.check_classes(network, names, "suite")
    network.to(compute.device)
    with torch.no_grad():
        logits = in_batches(lambda x: network(to_float(x, compute.device)), suite.tests.pixels)
    if logits.isnan().any():  # argmax would call that a class, and might pass the gate.
        raise FuzzGANError("The model's outputs are NaN for some tests.")
    fixed, failing = outcomes(suite, logits.argmax(1), names)
    accuracy = len(fixed) / len(suite.tests)
    return Replay(
        tests=len(suite.tests),
        accuracy=accuracy,
        min_accuracy=min_accuracy,
        passed=accuracy >= (min_accuracy or 0),
        same_model=fingerprint(network.model) == suite.summary["target_fingerprint"],
        mean=network.preprocessing.mean,
        std=network.preprocessing.std,
        fixed=fixed,
        failing=failing,
        left_out=left_out,
    )
