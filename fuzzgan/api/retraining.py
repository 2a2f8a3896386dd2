"""Retrain a run's target on a suite, and score it on faults that it has not seen."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import nn

from fuzzgan.api.arguments import Place, Places, Settings, entry_point, paths
from fuzzgan.api.opening import is_by_conditions, of_one_model, opened
from fuzzgan.classifiers.loading import ModelObject
from fuzzgan.classifiers.opaque import require_insides
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import remove_scratch, require_writable, write_new
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.data.images import Dataset, Images
from fuzzgan.find import find
from fuzzgan.scoring.samples import SampleSettings
from fuzzgan.steps.fuzz import TheFuzzer
from fuzzgan.steps.inputs import Data, Inspected
from fuzzgan.steps.job import Setting, Step
from fuzzgan.steps.judges import TheAuditor
from fuzzgan.steps.machine import Computing
from fuzzgan.steps.models import Target
from fuzzgan.steps.searches import TheEdit
from fuzzgan.suites.review import load_reviewed
from fuzzgan.suites.suite import Suite
from fuzzgan.training.classifier import RetrainSettings, accuracy, retrained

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


@dataclass(frozen=True)
class _Lesson:
    """What to train on, and `fresh` faults of the original model that nothing is trained on."""

    data: Dataset
    tests: Images
    fresh: Images


def _with_new_faults(
    suite: Suite,
    fuzz: FuzzSettings,
    samples: SampleSettings,
    fuzzer: TheFuzzer,
    edit: TheEdit,
    auditor: TheAuditor,
) -> _Lesson:
    """Edits of the test split, or new noise: nothing that the suite was made from."""
    search = edit.search(fuzzer.criterion, "test")
    limits = fuzz.of_size(samples.tests, MAX_ATTEMPTS_EACH * samples.tests)
    with fuzzer.compute.seeded():
        fresh = find(search, fuzzer.panel(auditor), Tracker(fuzzer.criterion, limits)).tests
    return _Lesson(fuzzer.data, suite.tests, fresh)


def _with_faults_kept_back(suite: Suite, data: Data, inspected: Inspected) -> _Lesson:
    """The test split was searched too. Its faults are the fresh ones, so that it stays a test."""
    if not inspected["labelled"]:
        raise FuzzGANError("This run's images have no labels, so there is nothing to retrain on.")
    tested = set(data.names["test"])
    is_fresh = torch.tensor([source in tested for source in suite.sources])
    if is_fresh.all() or not data.test:
        raise FuzzGANError("The run has too few photos to train on some faults and test on others.")
    data = replace(data, train=data.train or data.validation)
    return _Lesson(data, suite.tests[~is_fresh], suite.tests[is_fresh])


def _repair(
    out: Path,
    lesson: _Lesson,
    left_out: int,
    settings: RetrainSettings,
    target: Target,
    compute: Computing,
) -> Repair:
    data, tests, fresh = lesson.data, lesson.tests, lesson.fresh
    with torch.enable_grad():
        if (
            not deepcopy(target.network)
            .requires_grad_()(tests[:2].on(target.device)[0])
            .requires_grad
        ):
            raise FuzzGANError("The model gives no gradients, so it cannot be retrained here.")

    def score(network: nn.Module) -> Accuracies:
        clean, seen = (accuracy(network, images).item() for images in (data.test, tests))
        return Accuracies(clean, seen, accuracy(network, fresh).item() if fresh else None)

    control = score(retrained("control", target, data, tests[:0], settings, compute)[0])
    network, _ = retrained("retrain", target, data, tests, settings, compute)
    before, after = score(target.network), score(network)
    # Last of all: once the file is there, the same command is refused.
    write_new(out, target.weights_file(network))
    remove_scratch(out)
    counts = len(tests), left_out, len(data.test), len(fresh)
    return Repair(out, *counts, before, control, after, str(compute.device))


@entry_point
def retrain(
    run: Place,
    out: Place,
    *,
    suite: Place | None = None,
    wrong_labels: Places = (),
    model: ModelObject | str | None = None,
    referee: ModelObject | str | None = None,
    settings: Settings = None,
) -> Repair:
    """Retrain a copy of a run's model on its suite, or on `suite`. The weights go to `out`.

    Tests with wrong labels are left out, as for `replay`.
    """
    if Path(out).suffix != ".safetensors" or Path(out).exists(follow_symlinks=False):
        raise FuzzGANError(f"{out} should be a new file whose name ends in .safetensors.")
    require_writable(Path(out))
    job = of_one_model(opened(run, model, referee, settings, "retrain"))
    require_insides(
        getattr(network := job.get(Target).network, "model", network), "Retraining", "weights"
    )
    tests, left_out = load_reviewed(Path(suite or job.folders.suite), paths(wrong_labels))
    if not tests.tests:
        raise FuzzGANError(f"The suite in {tests.folder} has no tests to retrain on.")
    job = replace(job, step=Step("fresh", _repair, "refereed"))
    chosen, data, summary = (
        Setting("retrain", RetrainSettings).value(job),
        job.get(Data),
        tests.summary,
    )
    if (summary["classes"], tuple(summary["image_shape"])) != (data.classes, data.shape):
        raise FuzzGANError(f"The suite in {tests.folder} has other classes or images than the run.")
    teach: Callable[..., _Lesson] = (
        _with_faults_kept_back if is_by_conditions(job) else _with_new_faults
    )
    lesson = job.call(teach, suite=tests)
    return job.call(_repair, out=Path(out), lesson=lesson, left_out=len(left_out), settings=chosen)
