"""The baselines by name, and the search for each one's best strength."""

from collections.abc import Callable
from functools import partial
from typing import Any

from foolbox.attacks import FGSM, L2PGD, LinfPGD
from torch import Tensor

from fuzzgan.baselines.gradient import REACH, DLFuzz, foolbox_attack, refereed_pgd
from fuzzgan.baselines.mutation import deephunter, random_affine
from fuzzgan.baselines.seeds import Bench
from fuzzgan.baselines.settings import BaselineSettings
from fuzzgan.data.images import Images

# (seeds, labels, strength) to images.
Baseline = Callable[[Tensor, Tensor, float], Tensor]


def catalogue(bench: Bench, threshold: float, settings: BaselineSettings) -> dict[str, Baseline]:
    target, referee = bench.target, bench.referee.network
    pgd: dict[str, Any] = {"steps": settings.steps, "rel_stepsize": REACH / settings.steps}
    return {
        "affine": lambda seeds, _, strength: random_affine(seeds, strength),
        "deephunter": partial(deephunter, target, tries=settings.deephunter_tries),
        "dlfuzz": DLFuzz(target, threshold, settings),
        "fgsm": foolbox_attack(target, FGSM()),
        "pgd_l2": foolbox_attack(target, L2PGD(**pgd)),
        "pgd_linf": foolbox_attack(target, LinfPGD(**pgd)),
        "pgd_referee": partial(refereed_pgd, target, referee, settings=settings),
    }


def at_strength(baseline: Baseline, strength: float) -> Callable[[Tensor, Tensor], Tensor]:
    return lambda seeds, labels: baseline(seeds, labels, strength)


def yields(bench: Bench, baseline: Baseline, strengths: list[float], seeds: Images) -> list[float]:
    """For each strength, the share of seeds that become errors which the referee passes."""
    return [
        len(bench.faults(bench.mutate(at_strength(baseline, strength), seeds))[0]) / len(seeds)
        for strength in strengths
    ]
