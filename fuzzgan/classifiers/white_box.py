"""A classifier that is a PyTorch network: it also offers neurons, gradients and training."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.classifiers.classifier import Classifier, Observation
from fuzzgan.core.compute import Compute, device_of, in_batches, scoring_batch
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Shape, to_float
from fuzzgan.networks.weights import fingerprint, with_recipe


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


class WhiteBox(Classifier):
    """`network` maps images in [0, 1] to logits.

    The layers are taps or submodules' names, then "logits", then perhaps "softmax".
    """

    def __init__(self, network: nn.Module, layers: Sequence[str | Tap], shape: Shape) -> None:
        self.network, self.device, self._bfloat16 = network, device_of(network), False
        self.layers = [layer if isinstance(layer, str) else layer.name for layer in layers]
        self.taps = [
            Tap(layer, network.get_submodule(layer)) if isinstance(layer, str) else layer
            for layer in layers[: self.layers.index("logits")]
        ]
        blank = self.observe(torch.zeros(1, *shape, device=self.device))
        sizes = {n: each.shape[1] for n, each in zip(self.layers, blank.outputs, strict=True)}
        super().__init__(shape, sizes, self.device)

    @property
    def channel_axes(self) -> list[int]:
        return [tap.channel_axis for tap in self.taps]

    def scores(self, pixels: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            return logits_of(self.network, pixels).float()

    def fingerprint(self) -> str:
        return fingerprint(self.network)

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """To train it on."""
        return F.cross_entropy(logits, labels)

    def weights_file(self, network: nn.Module) -> bytes:
        """Of a retrained copy of its network."""
        return with_recipe(network)

    def for_training(self, compute: Compute) -> Self:
        """The same network, in bfloat16 where that pays. Never for a verdict."""
        if compute.suited_to(self.network).bfloat16:
            (reduced := copy(self))._bfloat16 = True
            with suppress(FuzzGANError):  # A user's model may hold an operation that lacks it.
                reduced.observe(torch.zeros(1, *self.shape, device=self.device))
                return reduced
        return self

    def for_steering(self, compute: Compute) -> Self:
        """Whose gradients a trained search follows."""
        return self

    @torch.no_grad()
    def watch(self, pixels: Tensor, kinds: Sequence[bool]) -> list[Observation]:
        return self._observations(to_float(pixels, self.device), kinds)

    def observe(self, images: Tensor, signed: bool = False) -> Observation:
        """One differentiable pass. With `signed`, outputs are plain means, as in Table VII."""
        return self._observations(images, [signed])[0]

    def _observations(self, images: Tensor, kinds: Sequence[bool]) -> list[Observation]:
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
def logits_of(network: nn.Module, pixels: Tensor) -> Tensor:
    size = scoring_batch(pixels.shape) if device_of(network).type == "cpu" else 0
    return in_batches(lambda batch: network(to_float(batch, device_of(network))), pixels, size=size)


def predict(network: nn.Module, pixels: Tensor) -> Tensor:
    if not len(pixels):  # Many a network cannot reshape an empty batch.
        return torch.empty(0, dtype=torch.long)
    return in_batches(lambda batch: logits_of(network, batch).argmax(1), pixels)
