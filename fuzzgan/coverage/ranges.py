"""The range of each neuron's output on training images, against which DeepGauge measures."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from fuzzgan.classifiers.classifier import Observation
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_bytes


@dataclass(frozen=True)
class Ranges:
    """Each is (neurons,). `deviation` is the population's standard deviation."""

    low: Tensor
    high: Tensor
    deviation: Tensor

    def save(self, path: Path) -> None:
        write_bytes(path, save(vars(self)))

    @classmethod
    def load(cls, path: Path) -> "Ranges":
        try:
            return cls(**load_file(path))
        except (OSError, SafetensorError, TypeError) as error:
            raise FuzzGANError(f"Cannot read the neurons' ranges in {path}: {error}") from error


def measure_ranges(batches: Iterable[Observation]) -> Ranges:
    """`batches` are signed observations."""
    low, high = torch.tensor(torch.inf), torch.tensor(-torch.inf)
    count, total, squares = 0, torch.tensor(0.0), torch.tensor(0.0)
    for seen in batches:
        outputs = seen.flat.cpu()
        low, high = low.minimum(outputs.amin(0)), high.maximum(outputs.amax(0))
        count += len(outputs)
        total, squares = total + outputs.double().sum(0), squares + outputs.double().square().sum(0)
    return Ranges(low, high, (squares / count - (total / count) ** 2).clamp_min(0).sqrt().float())
