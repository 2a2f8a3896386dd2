"""The classifier under test, seen as a list of neurons."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.compute import batches_of, device_of, in_batches
from fuzzgan.data.images import Shape, to_float
from fuzzgan.errors import FuzzGANError


def min_max(outputs: Tensor) -> Tensor:
    """Scale each image's outputs (N, neurons of a layer) to [0, 1]. A constant layer gives 0."""
    low, high = outputs.amin(1, keepdim=True), outputs.amax(1, keepdim=True)
    return (outputs - low) / torch.where(high > low, high - low, 1)


@dataclass(frozen=True)
class Tap:
    """Where a layer is read: one call of a module, and the axes of its output.

    `overwritten` says that the network later changes that output in place.
    """

    name: str
    module: nn.Module
    call: int = 0
    batch_axis: int = 0
    channel_axis: int = 1
    overwritten: bool = False

    def read(self, features: Tensor, images: int, signed: bool) -> Tensor:
        """Each channel's mean, (images, channels)."""
        features = features.clone() if self.overwritten else features
        features = features.movedim((self.batch_axis, self.channel_axis), (0, 1))
        features = features if signed else features.abs()
        if features.ndim > 2:
            features = features.flatten(2).mean(2, dtype=torch.float32)
        if len(features) != images:  # Several rows an image, as for windows.
            features = features.unflatten(0, (images, -1)).mean(1)
        return features.float()


def first_tensor(output: Any) -> Any:
    """Attention and recurrent modules give their features first in a tuple."""
    return output[0] if isinstance(output, tuple | list) and output else output


@dataclass(frozen=True)
class Observation:
    """`outputs` holds each layer's (N, neurons): the mean absolute value of each channel."""

    logits: Tensor
    outputs: list[Tensor]
    ends_in_softmax: bool = True

    def rankings(self) -> Tensor:
        """(N, all neurons), with the logits for the softmax: the same order, and more slope."""
        last = self.logits if self.ends_in_softmax else self.outputs[-1]
        return torch.cat([*self.outputs[:-1], last], 1)

    def scaled(self) -> Tensor:
        """The paper's processed outputs, (N, all neurons)."""
        return torch.cat([min_max(layer) for layer in self.outputs], 1)


class Target:
    """A network that maps images in [0, 1] to logits. Neurons are numbered through the layers.

    The layers are taps or submodules' names, then "logits", then perhaps "softmax". `bfloat16`
    is for training against the target, never for a verdict.
    """

    def __init__(
        self, network: nn.Module, layers: Sequence[str | Tap], shape: Shape, bfloat16: bool = False
    ) -> None:
        self.network, self.shape, self._bfloat16 = network, shape, bfloat16
        self.layers = [layer if isinstance(layer, str) else layer.name for layer in layers]
        self.device = device_of(network)
        self._taps = [
            Tap(layer, network.get_submodule(layer)) if isinstance(layer, str) else layer
            for layer in layers[: self.layers.index("logits")]
        ]
        blank = self.observe(torch.zeros(1, *shape, device=self.device))
        self.layer_sizes = [outputs.shape[1] for outputs in blank.outputs]
        self.classes = self.layer_sizes[-1]
        self.neuron_names = [
            f"{layer}:{index}"
            for layer, size in zip(self.layers, self.layer_sizes, strict=True)
            for index in range(size)
        ]
        self.neurons = len(self.neuron_names)
        self.layer_of = torch.repeat_interleave(torch.tensor(self.layer_sizes)).to(self.device)

    def observe(self, images: Tensor, signed: bool = False) -> Observation:
        """One differentiable pass. With `signed`, outputs are plain means, as in Table VII."""
        found: dict[str, Tensor] = {}

        def record(tap: Tap, calls: Iterator[int], _module: Any, _inputs: Any, output: Any) -> None:
            if next(calls) == tap.call:
                found[tap.name] = tap.read(first_tensor(output), len(images), signed)

        with ExitStack() as hooks:
            for tap in self._taps:
                hooks.enter_context(tap.module.register_forward_hook(partial(record, tap, count())))
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
                logits = self.network(images).float()
        if silent := [tap.name for tap in self._taps if tap.name not in found]:
            raise FuzzGANError(
                f"The layer {silent[0]} runs for some images only. Choose others with --layers."
            )
        outputs = [*(found[tap.name] for tap in self._taps), logits if signed else logits.abs()]
        if ends_in_softmax := self.layers[-1] == "softmax":
            outputs.append(logits.softmax(1))
        return Observation(logits, outputs, ends_in_softmax)

    @torch.no_grad()
    def stream(self, pixels: Tensor, signed: bool = False) -> Iterator[Observation]:
        """A batch at a time, so that memory does not grow with the images."""
        for batch in batches_of(pixels) if len(pixels) else ():
            yield self.observe(to_float(batch, self.device), signed)

    def predict(self, pixels: Tensor) -> Tensor:
        return predict(self.network, pixels)

    def scaled_outputs(self, pixels: Tensor) -> Tensor:
        scaled = (seen.scaled().cpu() for seen in self.stream(pixels))
        return torch.cat([torch.empty(0, self.neurons), *scaled])


@torch.no_grad()
def predict(network: nn.Module, pixels: Tensor) -> Tensor:
    if not len(pixels):  # Many a network cannot reshape an empty batch.
        return torch.empty(0, dtype=torch.long)
    return in_batches(lambda batch: network(to_float(batch, device_of(network))).argmax(1), pixels)
