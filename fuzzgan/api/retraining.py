"""Repair a run's model, and score it on what it has not seen."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import torch
from torch import Tensor, nn

from fuzzgan.api.arguments import Conditions, Place, Places, Settings, entry_point, paths
from fuzzgan.api.opening import is_by_conditions, of_one_model, opened
from fuzzgan.checking.conditions import tried_on
from fuzzgan.classifiers.loading import ModelObject
from fuzzgan.classifiers.opaque import require_insides
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import remove_scratch, require_writable, write_new
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.data.images import Dataset, Images
from fuzzgan.find import find
from fuzzgan.repair.judging import Errors, Unseen
from fuzzgan.report.repair_table import repair_finding
from fuzzgan.scoring.samples import SampleSettings
from fuzzgan.steps.fuzz import TheFuzzer
from fuzzgan.steps.inputs import Data, Inspected
from fuzzgan.steps.job import Job, Step
from fuzzgan.steps.judges import TheAuditor
from fuzzgan.steps.machine import Machine, code_digest, digest_of
from fuzzgan.steps.mend import TheRegimen, workshop
from fuzzgan.steps.models import Target
from fuzzgan.steps.searches import TheEdit
from fuzzgan.suites.review import load_reviewed
from fuzzgan.suites.suite import Suite
from fuzzgan.training.classifier import accuracy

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
    """Unless it is `improved`, the `weights` are the original ones.

    `unseen` has the errors on test images that no search or training used. The `control` trained
    for as long, on the training images as they are. `blend` is the share of the way to the trained
    weights that validation chose. Of the suite's `tests`, so many were `trained_on`. `left_out`
    counts those that were marked as wrongly labelled.
    """

    finding: str
    improved: bool
    unseen: Unseen
    weights: Path
    blend: float
    seconds: float
    control_seconds: float
    notes: list[str]
    trained_on: int
    tests: int
    left_out: int
    clean_images: int
    fresh_faults: int
    before: Accuracies
    control: Accuracies
    after: Accuracies
    device: str


def _new_faults(
    fuzz: FuzzSettings,
    samples: SampleSettings,
    fuzzer: TheFuzzer,
    edit: TheEdit,
    auditor: TheAuditor,
) -> Images:
    """Edits of the test split, or new noise: nothing that the suite was made from."""
    search = edit.search(fuzzer.criterion, "test")
    limits = fuzz.of_size(samples.tests, MAX_ATTEMPTS_EACH * samples.tests)
    with fuzzer.compute.seeded():
        return find(search, fuzzer.panel(auditor), Tracker(fuzzer.criterion, limits)).tests


def _made_from(suite: Suite, names: Sequence[str]) -> Tensor:
    known = set(names)
    return torch.tensor([source in known for source in suite.sources], dtype=torch.bool)


def dealt(data: Dataset, suite: Suite) -> tuple[Dataset, Images]:
    """The splits of a repair, and the tests that it may train on.

    An image that chooses or judges the weights is never trained on, and nor is a test made from
    it. So a suite that was made from validation images costs some of those.
    """
    names, validation = data.names.get("validation", []), data.validation
    if not data.train or _made_from(suite, names).any():
        turns = validation.labels.argsort(stable=True).argsort()  # Each class is dealt evenly.
        chooses = turns % (2 if data.train else 4) == 1
        names = list(compress(names, chooses.tolist()))
        data = replace(
            data, train=data.train or validation[~chooses], validation=validation[chooses]
        )
    if not (len(data.train) > 1 and data.validation and data.test):
        raise FuzzGANError("The run has too few images to train on some and test on others.")
    return data, suite.tests[~_made_from(suite, [*names, *data.names.get("test", [])])]


def _accuracies(network: nn.Module, clean: Errors, *faults: Images) -> Accuracies:
    suite, fresh = (accuracy(network, each).item() if each else None for each in faults)
    return Accuracies(1 - clean.share, suite or 0, fresh)


def _resuming(job: Job, out: Path, *inputs: object) -> Compute:
    """The state lies beside `out`, since the run may be read-only. It serves only these inputs."""
    machine: Compute = job.get(Machine).stream("retrain")
    key = digest_of(*inputs, job.general, code_digest(), torch.get_num_threads(), torch.__version__)
    return replace(machine, checkpoint=out.with_name(f".{out.name}.resume") / f"{key[:20]}.pt")


@entry_point
def retrain(
    run: Place,
    out: Place,
    *,
    suite: Place | None = None,
    wrong_labels: Places = (),
    conditions: Conditions = (),
    model: ModelObject | str | None = None,
    referee: ModelObject | str | None = None,
    settings: Settings = None,
) -> Repair:
    """Repair a copy of a run's model, and write the weights to `out`. Called again, it resumes.

    It trains on what a search of the training images finds, and on the run's suite or `suite`.
    Tests with wrong labels are left out, as for `replay`. Give your own `conditions` again if they
    were objects.
    """
    if (out := Path(out)).suffix != ".safetensors" or out.exists(follow_symlinks=False):
        raise FuzzGANError(f"{out} should be a new file whose name ends in .safetensors.")
    require_writable(out)
    job = opened(run, model, referee, settings, "retrain", "conditions", conditions=conditions)
    target, inspected, data = map(of_one_model(job).get, (Target, Inspected, Data))
    require_insides(getattr(target.network, "model", target.network), "Retraining", "weights")
    if not inspected.get("labelled", True):
        raise FuzzGANError("This run's images have no labels, so there is nothing to retrain on.")
    known, left_out = load_reviewed(Path(suite or job.folders.suite), paths(wrong_labels))
    if not known.tests:
        raise FuzzGANError(f"The suite in {known.folder} has no tests to retrain on.")
    if (known.summary["classes"], tuple(known.summary["image_shape"])) != (
        data.classes,
        data.shape,
    ):
        raise FuzzGANError(f"The suite in {known.folder} has other classes or images than the run.")

    regimen, is_fresh = job.get(TheRegimen), _made_from(known, data.names.get("test", []))
    tests, fresh = known.tests[~is_fresh], known.tests[is_fresh]
    if not is_by_conditions(job):
        fresh = replace(job, step=Step("fresh", _new_faults, "refereed")).call(_new_faults)
    data, taught = dealt(data, known)
    changes = tried_on(regimen.practice().moves, data.test.pixels[0])
    images = (each.digest() for each in (taught, data.validation, data.test))
    compute = _resuming(
        job, out, regimen.settings, regimen.conditions, changes, target.fingerprint(), *images
    )
    mended = workshop(regimen, inspected, data, target, compute).mend(taught)

    clean = mended.unseen.clean
    result = Repair(
        finding=repair_finding(mended.unseen, mended.blend > 0),
        improved=mended.blend > 0,
        unseen=mended.unseen,
        weights=out,
        blend=mended.blend,
        seconds=round(mended.tuned.seconds, 1),
        control_seconds=round(mended.control.seconds, 1),
        notes=mended.notes,
        trained_on=len(taught),
        tests=len(tests),
        left_out=len(left_out),
        clean_images=len(data.test),
        fresh_faults=len(fresh),
        before=_accuracies(target.network, clean.before, tests, fresh),
        control=_accuracies(mended.control.network, clean.control, tests, fresh),
        after=_accuracies(mended.network, clean.after, tests, fresh),
        device=str(compute.device),
    )
    # Last of all: once the file is there, the same command is refused.
    write_new(out, target.weights_file(mended.network))
    remove_scratch(out)
    assert compute.checkpoint
    shutil.rmtree(compute.checkpoint.parent, ignore_errors=True)
    return result
