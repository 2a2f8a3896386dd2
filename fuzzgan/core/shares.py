"""Shares, and how sure they are."""

import math
from statistics import NormalDist

from torch import Tensor


def share(flags: Tensor) -> float | None:
    """None where there is nothing to take a share of."""
    return flags.double().mean().item() if len(flags) else None


def wilson_interval(proportion: float, count: float) -> list[float]:
    """At 95%. Unlike SciPy's, it takes a `count` that is no whole number."""
    slack = NormalDist().inv_cdf(0.975) ** 2 / count
    reach = math.sqrt(slack * proportion * (1 - proportion) + slack**2 / 4)
    return [min(max((proportion + slack / 2 + end) / (1 + slack), 0), 1) for end in (-reach, reach)]
