"""Figure 4: how coverage grows with the size of a suite."""

from typing import Any

import torch
from torch import Tensor
from tqdm import trange

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.compute import Compute
from fuzzgan.coverage.neuron_coverage import NeuronCoverage, activated, coverage_curve
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.data.images import Images
from fuzzgan.find import find
from fuzzgan.oracle.oracle import Oracle
from fuzzgan.paper.enhancement import EnhancementSettings
from fuzzgan.searches.search import Search


def summarise_growth(runs: list[Tensor], reference: Tensor, names: list[str]) -> dict[str, Any]:
    """Each run is bool (tests, neurons). `reference` is the neurons to be matched, bool (neurons,).

    A run that ended early keeps its last coverage for the rest of the mean curve.
    """
    longest = max(len(active) for active in runs)
    padded = [torch.cat([run, run.new_zeros(longest - len(run), len(names))]) for run in runs]
    curves = torch.stack([coverage_curve(active) for active in padded])
    reached = torch.cat(runs).any(0).tolist()
    return {
        "curve": (curves.double().mean(0) / len(names)).tolist(),
        "covered": [int(active.any(0).sum()) for active in runs],
        "tests_to_match": [_tests_to_cover(active, reference) for active in runs],
        "unreached": [name for name, hit in zip(names, reached, strict=True) if not hit],
    }


def _tests_to_cover(active: Tensor, neurons: Tensor) -> int | None:
    enough = (coverage_curve(active[:, neurons]) == neurons.sum()).nonzero()
    return int(enough[0]) + 1 if len(enough) else None


def measure_growth(
    target: Classifier,
    methods: dict[str, Search],
    real: Images,
    oracles: dict[str, Oracle],
    threshold: float,
    limits: FuzzSettings,
    settings: EnhancementSettings,
    compute: Compute,
) -> dict[str, Any]:
    """Small suites from each method, against random real images and misclassified ones."""
    size = settings.suite_size
    limits = limits.of_size(size, settings.max_attempts)

    def small_suite(method: Search, oracle: Oracle) -> Tensor:
        tracker = Tracker(NeuronCoverage(target.layer_sizes, threshold), limits)
        tests = find(method, oracle, tracker, progress=False).tests
        return activated(target.scaled_outputs(tests.pixels), threshold)

    runs = {}
    for name, method in methods.items():
        # A stream each, so that a change to one method moves no other's figures.
        with compute.stream(f"suites of {name}").seeded():
            progress = trange(settings.runs, desc=f"coverage of {name}")
            runs[name] = [small_suite(method, oracles[name]) for _ in progress]
    active = activated(target.scaled_outputs(real.pixels), threshold)
    wrong = target.predict(real.pixels) != real.labels
    for name, pool in {"real": active, "real_errors": active[wrong]}.items():
        with compute.stream(f"suites of {name}").seeded():
            runs[name] = [pool[torch.randperm(len(pool))[:size]] for _ in range(settings.runs)]
    reference = active.any(0)
    return {
        "real_images": len(real),
        "real_unreached": summarise_growth([active], reference, target.neuron_names)["unreached"],
        "growth": {
            name: summarise_growth(found, reference, target.neuron_names)
            for name, found in runs.items()
        },
    }
