from typing import Annotated

from pydantic import Field

from fuzzgan.settings import Count, Positive, Section, Share, Weight

Grid = Annotated[list[Positive], Field(min_length=1)]


class Strengths(Section):
    affine: Grid
    deephunter: Grid
    dlfuzz: Grid
    fgsm: Grid
    pgd_l2: Grid
    pgd_linf: Grid
    pgd_referee: Grid


class SeedSettings(Section):
    tuning_share: Annotated[Share, Field(gt=0, le=0.5)]
    max_passes: Count


class BaselineSettings(Section):
    steps: Count
    deephunter_tries: Count
    dlfuzz_classes: Count
    dlfuzz_neurons: Count
    dlfuzz_neuron_weight: Weight
    error_margin: Weight
    referee_margin: Weight
    referee_weight: Weight
    strengths: Strengths
