"""The criteria by name, and all of them over one stream of images."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from fuzzgan.compute import batches_of
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.coverage.deepgauge import Corners, Sections, TopNeurons
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.nlc import LayerCovariance
from fuzzgan.coverage.ranges import Ranges
from fuzzgan.coverage.settings import CoverageSettings, CriterionName
from fuzzgan.data.images import to_float
from fuzzgan.errors import FuzzGANError
from fuzzgan.target.model import Target

NEED_RANGES = ("kmnc", "nbc", "snac")


@dataclass(frozen=True)
class Covered:
    total: float
    layers: dict[str, float]


def make_criterion(
    name: CriterionName, sizes: Sequence[int], settings: CoverageSettings, ranges: Ranges | None
) -> Criterion:
    if name == "nc":
        return NeuronCoverage(sizes, settings.threshold)
    if name == "tknc":
        return TopNeurons(sizes, settings.top)
    if name == "nlc":
        return LayerCovariance(sizes)
    if ranges is None:
        raise FuzzGANError(
            f"{name} needs the neurons' ranges on training images: give --reference."
        )
    if name == "kmnc":
        return Sections(sizes, ranges, settings.sections)
    return Corners(sizes, ranges, settings.boundary_sigmas, below=name == "nbc")


@torch.no_grad()
def measure(
    target: Target, pixels: Iterable[Tensor], criteria: dict[str, Criterion]
) -> dict[str, Covered]:
    """One pass of the target serves all the criteria."""
    kinds = list({criterion.signed for criterion in criteria.values()})
    for batch in (batch for block in pixels if len(block) for batch in batches_of(block)):
        seen = target.observations(to_float(batch, target.device), kinds)
        for criterion in criteria.values():
            criterion.add(criterion.read(seen[kinds.index(criterion.signed)]))
    return {
        name: Covered(each.total(), dict(zip(target.layers, each.by_layer(), strict=True)))
        for name, each in criteria.items()
    }
