"""The coverage of images or of a suite on a user's model, with no run at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from torch import Tensor, nn

from fuzzgan.compute import Compute, batches_of
from fuzzgan.coverage.measure import NEED_RANGES, Covered, make_criterion, measure
from fuzzgan.coverage.nlc import fits_in_memory
from fuzzgan.coverage.ranges import Ranges, measure_ranges
from fuzzgan.coverage.settings import CRITERIA, CoverageSettings, CriterionName
from fuzzgan.data.own_store import decode_in_blocks
from fuzzgan.data.selection import Selection, select_all
from fuzzgan.data.settings import Framing, ReadingSettings
from fuzzgan.data.splits import has_splits
from fuzzgan.errors import FuzzGANError
from fuzzgan.fuzzing.suite import RANGES, Suite, is_suite, load_suite
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.own.examination import fit_to
from fuzzgan.own.replaying import Fitted, fit_to_suite
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.fitting import choose_framing
from fuzzgan.target.heads import only_head
from fuzzgan.target.layers import find_layers, stored_layers
from fuzzgan.target.loading import load_model
from fuzzgan.target.model import Target
from fuzzgan.target.settings import ModelSettings


@dataclass(frozen=True)
class Coverage:
    """`layers` gives each layer's number of neurons. `not_run` gives reasons, by criterion."""

    images: int
    layers: dict[str, int]
    criteria: dict[str, Covered]
    not_run: dict[str, str]
    notes: list[str]
    device: str


def _target(network: Adapter, probe: Tensor, layers: list[str] | None) -> Target:
    shape = network.preprocessing.shape
    if isinstance(network.model, TARGET_KINDS) and not layers:  # Count as the paper does.
        return Target(network.model, network.model.layers, shape)
    return Target(network, find_layers(network, probe, layers), shape)


def _suites_target(fitted: Fitted, suite: Suite, layers: list[str] | None) -> Target:
    """The suite's own model keeps the suite's layers."""
    network, names, axes = fitted.network, suite.summary["layers"], suite.summary["channel_axes"]
    target = _target(network, fitted.probe, layers)
    if target.network is network and fitted.same_weights and (not layers or target.layers == names):
        taps = stored_layers(network, fitted.probe, names, axes)
        return Target(network, taps, target.shape) if taps else target
    return target


def _reference_framing(settings: ModelSettings, fitted: Fitted, suite: Suite) -> Framing:
    """Training images are framed as the suite's were, unless the user says otherwise."""
    size, stored = fitted.network.preprocessing.size, suite.summary["framing"]
    if stored and not (settings.resize or settings.interpolation or "size" in fitted.changes):
        return Framing(**stored)
    sized = settings.model_copy(update={"size": size, "resize": settings.resize or "stretch"})
    return choose_framing(sized, fitted.network.model, size, [])


def _training_images(images: Selection) -> Selection:
    return (images.of_split("train") or images).mixed()


def coverage_of(
    settings: ModelSettings,
    given: nn.Module | None,
    data: Path,
    reference: Path | None,
    wanted: Sequence[CriterionName] | None,
    coverage: CoverageSettings,
    reading: ReadingSettings,
    compute: Compute,
) -> Coverage:
    if unknown := [name for name in wanted or () if name not in CRITERIA]:
        raise FuzzGANError(f"There is no criterion {unknown[0]}. There are: {', '.join(CRITERIA)}")
    listed = partial(select_all, classes=None, settings=reading, labelled=False)
    training = _training_images(listed(reference)) if reference else None
    ranges = None

    def blocks(images: Selection, framing: Framing) -> Iterator[Tensor]:
        return decode_in_blocks(images, target.shape, framing)

    if is_suite(data):
        fitted = fit_to_suite(settings, given, suite := load_suite(data), compute.device)
        target, notes = _suites_target(fitted, suite, settings.layers), fitted.notes
        same = fitted.same_weights and not fitted.changes
        if same and target.layers == suite.summary["layers"] and not training:
            ranges = Ranges.load(data / RANGES)
        count, tested = len(suite.tests), iter(batches_of(suite.tests.pixels))
        framing = _reference_framing(settings, fitted, suite)
    else:
        images = listed(data)
        if has_splits(images):
            training = training or _training_images(images)
            images = images.of_split("validation") + images.of_split("test")
        loaded = load_model(settings, Path(), given, compute.device)
        network, framing, probe = fit_to(settings, loaded.model, images.mixed(), compute.device)
        network.heads = [only_head(network.heads)]
        target, notes = _target(network, probe, settings.layers), loaded.notes
        count, tested = len(images), blocks(images, framing)
    if training and {*(wanted or CRITERIA)} & {*NEED_RANGES}:
        sample = blocks(training[: coverage.range_images], framing)
        ranges = measure_ranges(seen for block in sample for seen in target.stream(block, True))
    not_run: dict[str, str] = {}
    if not wanted and not ranges:
        not_run |= dict.fromkeys(NEED_RANGES, "it needs training images: give --reference")
    if not wanted and not fits_in_memory(target.layer_sizes):
        not_run["nlc"] = "the layers are too wide: choose fewer with --layers"
    criteria = {
        str(name): make_criterion(name, target.layer_sizes, coverage, ranges)
        for name in wanted or CRITERIA
        if name not in not_run
    }
    measured = measure(target, tested, criteria)
    return Coverage(count, target.sizes_by_layer, measured, not_run, notes, str(compute.device))
