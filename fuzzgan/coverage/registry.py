"""The criteria by name, and several of them over one stream of images."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field
from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.compute import batches_of
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, Section, Share, Weight, one_of
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.coverage.deepgauge import Corners, Sections, TopNeurons
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.nlc import LayerCovariance, fits_in_memory
from fuzzgan.coverage.ranges import Ranges

MAX_SECTIONS = 100_000


@dataclass(frozen=True)
class Kind:
    """`make` takes the layers' sizes, the settings and, if it `needs_ranges`, those."""

    make: Callable[[Sequence[int], "CoverageSettings", Any], Criterion]
    needs_ranges: bool = False
    is_share: bool = True
    fits: Callable[[Sequence[int]], bool] = lambda _: True


CRITERIA = {
    "nc": Kind(lambda sizes, s, _: NeuronCoverage(sizes, s.threshold)),
    "kmnc": Kind(lambda sizes, s, r: Sections(sizes, r, s.sections), needs_ranges=True),
    "nbc": Kind(lambda sizes, s, r: Corners(sizes, r, s.boundary_sigmas, True), needs_ranges=True),
    "snac": Kind(
        lambda sizes, s, r: Corners(sizes, r, s.boundary_sigmas, False), needs_ranges=True
    ),
    "tknc": Kind(lambda sizes, s, _: TopNeurons(sizes, s.top)),
    "nlc": Kind(lambda sizes, *_: LayerCovariance(sizes), is_share=False, fits=fits_in_memory),
}


class CoverageSettings(Section):
    criterion: Annotated[str, one_of(CRITERIA)]
    keep: Literal["all", "gains"]
    threshold: Share
    sections: Annotated[Count, Field(le=MAX_SECTIONS)]
    boundary_sigmas: Weight
    top: Count
    range_images: Count


@dataclass(frozen=True)
class Covered:
    total: float
    layers: dict[str, float]


def make_criterion(
    name: str, sizes: Sequence[int], settings: CoverageSettings, ranges: Ranges | None
) -> Criterion:
    if CRITERIA[name].needs_ranges and ranges is None:
        raise FuzzGANError(
            f"{name} needs the neurons' ranges on training images: give --reference."
        )
    return CRITERIA[name].make(sizes, settings, ranges)


def measure(
    target: Classifier, pixels: Iterable[Tensor], criteria: dict[str, Criterion]
) -> dict[str, Covered]:
    """One pass of the target serves all the criteria."""
    kinds = list({criterion.signed for criterion in criteria.values()})
    for batch in (batch for block in pixels if len(block) for batch in batches_of(block)):
        seen = target.watch(batch, kinds)
        for criterion in criteria.values():
            criterion.add(criterion.read(seen[kinds.index(criterion.signed)]))
    return {
        name: Covered(each.total(), dict(zip(target.layers, each.by_layer(), strict=True)))
        for name, each in criteria.items()
    }
