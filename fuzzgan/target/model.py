"""The classifier under test, seen as a list of neurons."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fuzzgan.compute import in_batches
from fuzzgan.data.images import Shape, to_float


def min_max(outputs: Tensor) -> Tensor:
    """Scale each image's outputs (N, neurons of a layer) to [0, 1]. A constant layer gives 0."""
    low, high = outputs.amin(1, keepdim=True), outputs.amax(1, keepdim=True)
    return (outputs - low) / torch.where(high > low, high - low, 1)


def _channel_means(features: Tensor) -> Tensor:
    return features.flatten(2).mean(2, dtype=torch.float32) if features.ndim > 2 else features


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

    The layers are submodules by name, then "logits", then perhaps "softmax". `bfloat16` is for
    training against the target, never for a verdict.
    """

    def __init__(
        self, network: nn.Module, layers: Sequence[str], shape: Shape, bfloat16: bool = False
    ) -> None:
        self.network, self.layers, self._bfloat16 = network, list(layers), bfloat16
        self.device = next(network.parameters()).device
        self._watched = [network.get_submodule(name) for name in layers[: layers.index("logits")]]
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
        outputs: list[Tensor] = []

        def record(features: Tensor) -> None:
            outputs.append(_channel_means(features if signed else features.abs()).float())

        hooks = [
            module.register_forward_hook(lambda _module, _inputs, features: record(features))
            for module in self._watched
        ]
        try:
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
                logits = self.network(images).float()
        finally:
            for hook in hooks:
                hook.remove()
        record(logits)
        if ends_in_softmax := self.layers[-1] == "softmax":
            record(logits.softmax(1))
        return Observation(logits, outputs, ends_in_softmax)

    @torch.no_grad()
    def predict(self, pixels: Tensor) -> Tensor:
        return in_batches(
            lambda batch: self.network(to_float(batch, self.device)).argmax(1), pixels
        )

    @torch.no_grad()
    def scaled_outputs(self, pixels: Tensor) -> Tensor:
        return in_batches(lambda batch: self.observe(to_float(batch, self.device)).scaled(), pixels)
