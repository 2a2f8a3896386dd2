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
from fuzzgan.data.selection import Selection, has_splits, select_all
from fuzzgan.data.settings import ReadingSettings
from fuzzgan.errors import FuzzGANError
from fuzzgan.fuzzing.suite import RANGES, is_suite, load_suite
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import fingerprint
from fuzzgan.own.examination import fit_to
from fuzzgan.own.replaying import fit_to_suite
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.layers import find_layers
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


def _target(network: Adapter, probe: Tensor, layers: list[str] | None, compute: Compute) -> Target:
    shape = network.preprocessing.shape
    if isinstance(network.model, TARGET_KINDS) and not layers:  # Count as the paper does.
        return Target(network.model.to(compute.device), network.model.layers, shape)
    taps = find_layers(network, probe, layers)
    return Target(network.to(compute.device), taps, shape)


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

    def blocks(images: Selection) -> Iterator[Tensor]:
        return decode_in_blocks(images, target.shape, settings.resize == "crop")

    if is_suite(data):
        suite = load_suite(data)
        network, probe = fit_to_suite(settings, given, suite)
        same = fingerprint(network.model) == suite.summary["target_fingerprint"]
        target = _target(network, probe, settings.layers, compute)
        same_input = not (settings.mean or settings.std or settings.size) or (
            network.preprocessing.model_dump(mode="json") == suite.summary["preprocessing"]
        )
        if same and same_input and target.layers == suite.summary["layers"] and not training:
            ranges = Ranges.load(data / RANGES)
        count, tested = len(suite.tests), iter(batches_of(suite.tests.pixels))
    else:
        images = listed(data)
        if has_splits(images):
            training = training or _training_images(images)
            images = images.of_split("validation") + images.of_split("test")
        network, probe = fit_to(settings, load_model(settings, Path(), given), images.mixed())
        target = _target(network, probe, settings.layers, compute)
        count, tested = len(images), blocks(images)
    if training and {*(wanted or CRITERIA)} & {*NEED_RANGES}:
        sample = blocks(training[: coverage.range_images])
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
    layers = target.sizes_by_layer
    return Coverage(count, layers, measure(target, tested, criteria), not_run)
