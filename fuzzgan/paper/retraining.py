"""Figure 5: what retraining repairs."""

from typing import Any

from torch import nn

from fuzzgan.core.settings import Count, Positive, Section
from fuzzgan.data.images import Dataset, Images
from fuzzgan.training.classifier import accuracy


class RepairSettings(Section):
    real_images: Count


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


class ClosedLoopSettings(Section):
    control_steps: Positive
