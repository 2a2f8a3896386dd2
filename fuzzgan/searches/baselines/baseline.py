"""What the baselines share."""

from abc import abstractmethod
from copy import copy
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

import torch
from pydantic import Field
from torch import Tensor, nn

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.settings import Count, Positive, Section, Weight
from fuzzgan.searches.search import Search, Seeds

Grid = Annotated[list[Positive], Field(min_length=1)]


class BaselineSettings(Section):
    steps: Count
    deephunter_tries: Count
    dlfuzz_classes: Count
    dlfuzz_neurons: Count
    dlfuzz_neuron_weight: Weight
    error_margin: Weight
    referee_margin: Weight
    referee_weight: Weight
    strengths: dict[str, Grid]


@dataclass(frozen=True)
class Kit:
    """What a baseline may use. `threshold` is that of neuron coverage."""

    target: WhiteBox
    referee: nn.Module
    threshold: float
    settings: BaselineSettings


class Baseline(Search):
    """It changes each seed by up to `strength`, which is tuned. `title` is for tables."""

    title: ClassVar[str]
    target: WhiteBox
    seeds: Seeds
    strength: float

    def __init__(self, kit: Kit, seeds: Seeds) -> None:
        super().__init__(kit.target, seeds)
        self.kit, self.settings = kit, kit.settings

    def at(self, strength: float) -> Self:
        (tuned := copy(self)).strength = strength
        return tuned

    @abstractmethod
    def change(self, seeds: Tensor, labels: Tensor) -> Tensor: ...

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        with torch.enable_grad():
            return self.change(*self.seeds.on(starts))
