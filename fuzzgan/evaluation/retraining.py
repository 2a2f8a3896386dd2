"""Figure 5: retraining the target with tests, and what that repairs."""

from copy import deepcopy
from typing import Any

import torch
from torch import nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset, Images
from fuzzgan.training.classifier import accuracy, train_classifier
from fuzzgan.training.settings import RetrainSettings


def retrain(
    name: str,
    network: nn.Module,
    data: Dataset,
    tests: Images,
    settings: RetrainSettings,
    compute: Compute,
) -> tuple[nn.Module, list[float]]:
    """A retrained copy of `network`, and its clean test accuracy after each epoch."""
    copy = deepcopy(network)
    curves = train_classifier(
        name,
        copy,
        data.train[: settings.images],
        settings,
        compute,
        tests[torch.arange(len(tests)).repeat(settings.repeats)],
        lambda: {"accuracy": accuracy(copy, data.test)},
    )
    return copy, [point["accuracy"] for point in curves if "accuracy" in point]


def held_out_real(data: Dataset, count: int) -> Images:
    """From the test split; a small one is topped up from validation."""
    real = data.test.draw(count)
    return real + data.validation.draw(count - len(real))


def score_repair(
    network: nn.Module, clean: Images, real: Images, tests: dict[str, Images]
) -> dict[str, Any]:
    """Accuracy on the clean test set, on each source's tests, and on those mixed with `real`."""
    return {
        "clean": accuracy(network, clean).item(),
        "tests": {
            name: accuracy(network, t).item() if len(t) else None for name, t in tests.items()
        },
        "mixed": {name: accuracy(network, t + real).item() for name, t in tests.items()},
    }
