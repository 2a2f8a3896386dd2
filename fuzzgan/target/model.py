"""The classifier under test, seen as a list of neurons."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.compute import Compute, batches_of, device_of, in_batches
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

    @cached_property
    def _never_negative(self) -> bool:
        last = (
            self.module[-1] if type(self.module) is nn.Sequential and self.module else self.module
        )
        return type(last) in (nn.ReLU, nn.ReLU6)

    def _means(self, features: Tensor, images: int) -> Tensor:
        if features.ndim > 2:  # Not mean(), whose gradient would be written out for every place.
            places = features.shape[2:].numel()
            features = features.flatten(2).sum(2).float() / places
        if len(features) != images:  # Several rows an image, as for windows.
            features = features.unflatten(0, (images, -1)).mean(1)
        return features.float()

    def read(self, features: Tensor, images: int, kinds: Sequence[bool]) -> list[Tensor]:
        """Each channel's mean, (images, channels), for each kind: signed, or of absolute values."""
        if self.overwritten and (features.requires_grad or features.ndim == 2):
            features = features.clone()
        features = features.movedim((self.batch_axis, self.channel_axis), (0, 1))
        if self._never_negative:
            return [self._means(features, images)] * len(kinds)
        return [self._means(features if signed else features.abs(), images) for signed in kinds]


def first_tensor(output: Any) -> Any:
    """Attention and recurrent modules give their features first in a tuple."""
    return output[0] if isinstance(output, tuple | list) and output else output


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
        self.taps = [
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

    @property
    def sizes_by_layer(self) -> dict[str, int]:
        return dict(zip(self.layers, self.layer_sizes, strict=True))

    @property
    def channel_axes(self) -> list[int]:
        return [tap.channel_axis for tap in self.taps]

    def for_training(self, compute: Compute) -> "Target":
        """The same network, in bfloat16 where that pays."""
        if compute.suited_to(self.network).bfloat16:
            with suppress(FuzzGANError):  # A user's model may hold an operation that lacks it.
                layers: list[str | Tap] = [*self.taps, *self.layers[len(self.taps) :]]
                return Target(self.network, layers, self.shape, bfloat16=True)
        return self

    def observe(self, images: Tensor, signed: bool = False) -> Observation:
        """One differentiable pass. With `signed`, outputs are plain means, as in Table VII."""
        return self.observations(images, [signed])[0]

    def observations(self, images: Tensor, kinds: Sequence[bool]) -> list[Observation]:
        """`observe` for each value of `signed`, from one pass."""
        found: dict[str, list[Tensor]] = {}

        def record(tap: Tap, calls: Iterator[int], _module: Any, _inputs: Any, output: Any) -> None:
            if next(calls) == tap.call:
                found[tap.name] = tap.read(first_tensor(output), len(images), kinds)

        with ExitStack() as hooks:
            for tap in self.taps:
                hooks.enter_context(tap.module.register_forward_hook(partial(record, tap, count())))
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
                logits = self.network(images).float()
        if silent := [tap.name for tap in self.taps if tap.name not in found]:
            raise FuzzGANError(
                f"The layer {silent[0]} runs for some images only. Choose others with --layers."
            )
        softmax = [logits.softmax(1)] if self.layers[-1] == "softmax" else []
        seen = []
        for kind, signed in enumerate(kinds):
            inner = (found[tap.name][kind] for tap in self.taps)
            outputs = [*inner, logits if signed else logits.abs(), *softmax]
            seen.append(Observation(logits, outputs, ends_in_softmax=bool(softmax)))
        return seen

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
