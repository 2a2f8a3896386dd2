"""The coverage of images or of a suite on a user's model, with no run at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from torch import Tensor

from fuzzgan.api.arguments import (
    AnyModel,
    Place,
    Settings,
    described,
    entry_point,
    general_and_rest,
    only,
)
from fuzzgan.checking.examination import fit_to
from fuzzgan.checking.settings import Policy
from fuzzgan.checking.suite_fit import Fitted, fit_to_suite
from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.fitting import choose_framing
from fuzzgan.classifiers.heads import only_head
from fuzzgan.classifiers.layers import find_layers, stored_layers
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.opaque import require_insides
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import batches_of
from fuzzgan.core.devices import set_up
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import changed, default_params, split_changes, validate
from fuzzgan.coverage.ranges import Ranges, measure_ranges
from fuzzgan.coverage.registry import CRITERIA, CoverageSettings, Covered, make_criterion, measure
from fuzzgan.data.pictures import Framing
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.params import own_policy, own_sections
from fuzzgan.reading.decoding import decode_in_blocks
from fuzzgan.reading.selection import Selection, select_all
from fuzzgan.reading.splits import has_splits
from fuzzgan.suites.suite import RANGES, Suite, is_suite, load_suite


@dataclass(frozen=True)
class Coverage:
    """`layers` gives each layer's number of neurons. `not_run` gives reasons, by criterion."""

    images: int
    layers: dict[str, int]
    criteria: dict[str, Covered]
    not_run: dict[str, str]
    notes: list[str]
    device: str


def _target(network: Adapter, probe: Tensor, layers: list[str] | None) -> WhiteBox:
    require_insides(network.model, "Coverage", "neurons")
    shape = network.preprocessing.shape
    if isinstance(network.model, TARGET_KINDS) and not layers:  # Count as the paper does.
        return WhiteBox(network.model, network.model.layers, shape)
    return WhiteBox(network, find_layers(network, probe, layers), shape)


def _suites_target(fitted: Fitted, suite: Suite, layers: list[str] | None) -> WhiteBox:
    """The suite's own model keeps the suite's layers."""
    network, names, axes = fitted.network, suite.summary["layers"], suite.summary["channel_axes"]
    target = _target(network, fitted.probe, layers)
    if target.network is network and fitted.same_weights and (not layers or target.layers == names):
        taps = stored_layers(network, fitted.probe, names, axes)
        return WhiteBox(network, taps, target.shape) if taps else target
    return target


def _reference_framing(settings: ModelSettings, fitted: Fitted, suite: Suite) -> Framing:
    """Training images are framed as the suite's were, unless the user says otherwise."""
    size, stored = fitted.network.preprocessing.size, suite.summary["framing"]
    if stored and not (settings.resize or settings.interpolation or "size" in fitted.changes):
        return Framing(**stored)
    sized = settings.model_copy(update={"size": size, "resize": settings.resize or "stretch"})
    return choose_framing(sized, fitted.network.model, size, [])


def _has_ranges(suite: Suite) -> bool:
    """A search by conditions measures them only for a criterion that needs them."""
    return suite.summary["format_version"] == 1 or (suite.folder / RANGES).exists()


def _training_images(images: Selection) -> Selection:
    return (images.of_split("train") or images).mixed()


@entry_point
def measure_coverage(
    model: AnyModel,
    data: Place,
    *,
    reference: Place | None = None,
    criteria: Sequence[str] | None = None,
    settings: Settings = None,
) -> Coverage:
    """Measure a suite, or the held-out images of `data`, or all of them if it has no splits.

    KMNC, NBC and SNAC need ranges: from `reference`, `data`'s training split, or the suite's own.
    """
    (general, changes), (fields, given) = general_and_rest(None, settings), described(model)
    params = default_params()
    for_policy, rest = split_changes(only(changes, "coverage", "reading"), Policy)
    sections = changed(own_sections(params, "drawings", general.budget), rest)
    chosen, policy = validate(ModelSettings, fields), own_policy(params, general.budget, for_policy)
    coverage, compute = (
        validate(CoverageSettings, sections["coverage"], "coverage"),
        set_up(general),
    )
    if unknown := [name for name in criteria or () if name not in CRITERIA]:
        raise FuzzGANError(f"There is no criterion {unknown[0]}. There are: {', '.join(CRITERIA)}")
    listed = partial(select_all, classes=None, settings=policy.reading, labelled=False)
    training = _training_images(listed(Path(reference))) if reference else None
    ranges = None

    def blocks(images: Selection, framing: Framing) -> Iterator[Tensor]:
        return decode_in_blocks(images, target.shape, framing)

    if is_suite(folder := Path(data)):
        fitted = fit_to_suite(chosen, given, suite := load_suite(folder), compute.device)
        target, notes = _suites_target(fitted, suite, chosen.layers), fitted.notes
        same = fitted.same_weights and not fitted.changes
        if (
            same
            and target.layers == suite.summary["layers"]
            and not training
            and _has_ranges(suite)
        ):
            ranges = Ranges.load(folder / RANGES)
        count, tested = len(suite.tests), iter(batches_of(suite.tests.pixels))
        framing = _reference_framing(chosen, fitted, suite)
    else:
        images = listed(folder)
        if has_splits(images):
            training = training or _training_images(images)
            images = images.of_split("validation") + images.of_split("test")
        loaded = load_model(chosen, Path(), given, compute.device)
        network, framing, probe = fit_to(chosen, loaded.model, images.mixed(), compute.device)
        network.heads = [only_head(network.heads)]
        target, notes = _target(network, probe, chosen.layers), loaded.notes
        count, tested = len(images), blocks(images, framing)
    kinds = {name: CRITERIA[name] for name in criteria or CRITERIA}
    if training and any(kind.needs_ranges for kind in kinds.values()):
        sample = blocks(training[: coverage.range_images], framing)
        ranges = measure_ranges(seen for block in sample for seen in target.stream(block, True))
    made, not_run = {}, {}
    for name, kind in kinds.items():
        if not criteria and kind.needs_ranges and not ranges:
            not_run[name] = "it needs training images: give --reference"
        elif not criteria and not kind.fits(target.layer_sizes):
            not_run[name] = "the layers are too wide: choose fewer with --layers"
        else:
            made[name] = make_criterion(name, target.layer_sizes, coverage, ranges)
    measured = measure(target, tested, made)
    return Coverage(count, target.sizes_by_layer, measured, not_run, notes, str(compute.device))
