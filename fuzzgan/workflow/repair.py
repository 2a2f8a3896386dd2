"""Retrain a run's target on a suite, and score it on faults that it has not seen."""

from dataclasses import dataclass
from pathlib import Path

from torch import nn

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.data.images import Images
from fuzzgan.errors import FuzzGANError
from fuzzgan.evaluation.retraining import retrain
from fuzzgan.evaluation.settings import SampleSettings
from fuzzgan.files import remove_scratch, write_new
from fuzzgan.fuzzing.review import load_reviewed
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.networks.weights import serialise, with_recipe
from fuzzgan.target.adapter import Adapter
from fuzzgan.training.classifier import accuracy
from fuzzgan.training.settings import RetrainSettings
from fuzzgan.workflow.fuzz import Fuzzer
from fuzzgan.workflow.stage import Stage

# Attempts for each fresh fault wanted.
MAX_ATTEMPTS_EACH = 4


@dataclass(frozen=True)
class Accuracies:
    """On the test split, on the suite, and on fresh faults of the original model."""

    clean: float
    suite: float
    fresh: float | None


@dataclass(frozen=True)
class Repair:
    """The `control` was retrained in the same way, without the suite.

    `left_out` counts the tests that were marked as wrongly labelled.
    """

    weights: Path
    tests: int
    left_out: int
    clean_images: int
    fresh_faults: int
    before: Accuracies
    control: Accuracies
    after: Accuracies
    device: str


def repair(
    stage: Stage, suite_folder: Path, lists: list[Path], out: Path, settings: RetrainSettings
) -> Repair:
    suite, left_out = load_reviewed(suite_folder, lists)
    wanted = stage.settings("samples", SampleSettings).tests
    if not suite.tests:
        raise FuzzGANError(f"The suite in {suite_folder} has no tests to retrain on.")
    # Edits of the test split, or new noise: nothing that the suite was made from.
    coverage = stage.settings("coverage", CoverageSettings).model_copy(update={"keep": "all"})
    fuzzer = Fuzzer(stage.at("fresh", "refereed"), coverage, split="test")
    data, compute = fuzzer.data, fuzzer.compute
    if (suite.summary["classes"], tuple(suite.summary["image_shape"])) != (
        data.classes,
        data.shape,
    ):
        raise FuzzGANError(f"The suite in {suite_folder} has other classes or images than the run.")
    limits = stage.settings("fuzz", FuzzSettings).of_size(wanted, MAX_ATTEMPTS_EACH * wanted)
    with compute.seeded():
        fresh = fuzzer.find(limits).tests

    def score(network: nn.Module) -> Accuracies:
        clean, seen = (accuracy(network, images).item() for images in (data.test, suite.tests))
        return Accuracies(clean, seen, accuracy(network, fresh).item() if fresh else None)

    def retrained(name: str, tests: Images) -> nn.Module:
        return retrain(name, fuzzer.target.network, data, tests, settings, compute)[0]

    control = score(retrained("control", suite.tests[:0]))
    network = retrained("retrain", suite.tests)
    before, after = score(fuzzer.target.network), score(network)
    # Last of all: once the file is there, the same command is refused.
    write_new(
        out, serialise(network.model) if isinstance(network, Adapter) else with_recipe(network)
    )
    remove_scratch(out)
    counts = len(suite.tests), len(left_out), len(data.test), len(fresh)
    return Repair(out, *counts, before, control, after, str(compute.device))
