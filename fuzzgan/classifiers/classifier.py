"""What every model under test offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from fuzzgan.core.compute import batches_of, in_batches
from fuzzgan.data.images import Shape

# Float32 sums change a little with the batch size. A closer call might not fail again.
MIN_ERROR_MARGIN = 1e-3
MIN_RELATIVE_MARGIN = 1e-5


def min_max(outputs: Tensor) -> Tensor:
    """Scale each image's outputs (N, neurons of a layer) to [0, 1]. A constant layer gives 0."""
    low, high = outputs.amin(1, keepdim=True), outputs.amax(1, keepdim=True)
    return (outputs - low) / torch.where(high > low, high - low, 1)


@dataclass(frozen=True)
class Observation:
    """`outputs` holds each layer's (N, neurons): the mean absolute value of each channel."""

    logits: Tensor
    outputs: list[Tensor]
    ends_in_softmax: bool = True

    @cached_property
    def flat(self) -> Tensor:
        """(N, all neurons)."""
        return torch.cat(self.outputs, 1)

    def rankings(self) -> Tensor:
        """(N, all neurons), with the logits for the softmax: the same order, and more slope."""
        last = self.logits if self.ends_in_softmax else self.outputs[-1]
        return torch.cat([*self.outputs[:-1], last], 1)

    def scaled(self) -> Tensor:
        """The paper's processed outputs, (N, all neurons)."""
        return torch.cat([min_max(layer) for layer in self.outputs], 1)


class Classifier(ABC):
    """It gives scores for uint8 images of one `shape`, and needs to offer no more.

    Neurons are numbered through the layers of `sizes`. Unless it shows more, the only one is
    "logits". `WhiteBox` adds inner neurons, gradients and training.
    """

    def __init__(self, shape: Shape, sizes: dict[str, int], device: torch.device) -> None:
        self.shape, self.sizes_by_layer, self.device = shape, sizes, device
        self.layers, self.layer_sizes = list(sizes), list(sizes.values())
        self.classes = sizes["logits"]
        self.neuron_names = [f"{name}:{n}" for name, size in sizes.items() for n in range(size)]
        self.neurons = len(self.neuron_names)
        self.layer_of = torch.repeat_interleave(torch.tensor(self.layer_sizes)).to(device)

    @abstractmethod
    def scores(self, pixels: Tensor) -> Tensor:
        """Logits (N, classes) on the CPU, for any number of images."""

    @abstractmethod
    def fingerprint(self) -> str:
        """It changes when the weights do."""

    @property
    def channel_axes(self) -> list[int]:
        """Of each inner layer's output."""
        return []

    def probabilities(self, logits: Tensor) -> Tensor:
        """As the model's owner sees them."""
        return logits.softmax(1)

    def watch(self, pixels: Tensor, kinds: Sequence[bool]) -> list[Observation]:
        """One batch's neurons, for each kind: signed, or as absolute values."""
        logits = self.scores(pixels)
        return [
            Observation(logits, [logits if signed else logits.abs()], False) for signed in kinds
        ]

    def predict(self, pixels: Tensor) -> Tensor:
        if not len(pixels):  # Many a model cannot reshape an empty batch.
            return torch.empty(0, dtype=torch.long)
        return in_batches(lambda batch: self.scores(batch).argmax(1), pixels)

    def stream(self, pixels: Tensor, signed: bool = False) -> Iterator[Observation]:
        """A batch at a time, so that memory does not grow with the images."""
        for batch in batches_of(pixels) if len(pixels) else ():
            yield self.watch(batch, [signed])[0]

    def scaled_outputs(self, pixels: Tensor) -> Tensor:
        scaled = (seen.scaled().cpu() for seen in self.stream(pixels))
        return torch.cat([torch.empty(0, self.neurons), *scaled])


def leads(logits: Tensor, labels: Tensor) -> Tensor:
    """Of each label over the best other class."""
    own = logits.gather(1, labels[:, None])[:, 0]
    return own - logits.scatter(1, labels[:, None], -torch.inf).amax(1)


def _least_lead(logits: Tensor) -> Tensor:
    return (MIN_RELATIVE_MARGIN * logits.abs().amax(1)).clamp_min(MIN_ERROR_MARGIN)


def clear_errors(logits: Tensor, labels: Tensor) -> Tensor:
    return -leads(logits, labels) > _least_lead(logits)


def clearly_right(logits: Tensor, labels: Tensor) -> Tensor:
    return leads(logits, labels) > _least_lead(logits)
