"""Retrain a run's target on a suite, and score it on faults that it has not seen."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from torch import nn

from fuzzgan.api.arguments import Place, Places, Settings, entry_point, paths
from fuzzgan.api.opening import opened
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import remove_scratch, require_writable, write_new
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.find import find
from fuzzgan.scoring.samples import SampleSettings
from fuzzgan.steps.fuzz import TheFuzzer
from fuzzgan.steps.job import Setting, Step
from fuzzgan.steps.judges import TheAuditor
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


def _repair(
    out: Path,
    suite: Suite,
    left_out: int,
    settings: Annotated[RetrainSettings, Setting("retrain", RetrainSettings)],
    fuzz: FuzzSettings,
    samples: SampleSettings,
    fuzzer: TheFuzzer,
    edit: TheEdit,
    auditor: TheAuditor,
) -> Repair:
    data, target, compute, summary = fuzzer.data, fuzzer.target, fuzzer.compute, suite.summary
    if (summary["classes"], tuple(summary["image_shape"])) != (data.classes, data.shape):
        raise FuzzGANError(f"The suite in {suite.folder} has other classes or images than the run.")
    # Edits of the test split, or new noise: nothing that the suite was made from.
    search = edit.search(fuzzer.criterion, "test")
    limits = fuzz.of_size(samples.tests, MAX_ATTEMPTS_EACH * samples.tests)
    with compute.seeded():
        fresh = find(search, fuzzer.panel(auditor), Tracker(fuzzer.criterion, limits)).tests

    def score(network: nn.Module) -> Accuracies:
        clean, seen = (accuracy(network, images).item() for images in (data.test, suite.tests))
        return Accuracies(clean, seen, accuracy(network, fresh).item() if fresh else None)

    control = score(retrained("control", target, data, suite.tests[:0], settings, compute)[0])
    network, _ = retrained("retrain", target, data, suite.tests, settings, compute)
    before, after = score(target.network), score(network)
    # Last of all: once the file is there, the same command is refused.
    write_new(out, target.weights_file(network))
    remove_scratch(out)
    counts = len(suite.tests), left_out, len(data.test), len(fresh)
    return Repair(out, *counts, before, control, after, str(compute.device))


@entry_point
def retrain(
    run: Place,
    out: Place,
    *,
    suite: Place | None = None,
    wrong_labels: Places = (),
    model: nn.Module | str | None = None,
    referee: nn.Module | str | None = None,
    settings: Settings = None,
) -> Repair:
    """Retrain a copy of a run's model on its suite, or on `suite`. The weights go to `out`.

    Tests with wrong labels are left out, as for `replay`.
    """
    if Path(out).suffix != ".safetensors" or Path(out).exists(follow_symlinks=False):
        raise FuzzGANError(f"{out} should be a new file whose name ends in .safetensors.")
    require_writable(Path(out))
    job = opened(run, model, referee, settings, "retrain")
    tests, left_out = load_reviewed(Path(suite or job.folders.suite), paths(wrong_labels))
    if not tests.tests:
        raise FuzzGANError(f"The suite in {tests.folder} has no tests to retrain on.")
    job = replace(job, step=Step("fresh", _repair, "refereed"))
    return job.call(_repair, out=Path(out), suite=tests, left_out=len(left_out))
