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
    return features.flatten(2).mean(2) if features.ndim > 2 else features


@dataclass(frozen=True)
class Observation:
    """`outputs` holds each layer's (N, neurons): the mean absolute value of each channel."""

    logits: Tensor
    outputs: list[Tensor]

    def scaled(self) -> Tensor:
        """The paper's processed outputs, (N, all neurons)."""
        return torch.cat([min_max(layer) for layer in self.outputs], 1)


class Target:
    """A network that maps images in [0, 1] to logits. Neurons are numbered through the layers.

    The layers are the named submodules, then the logits, then their softmax.
    """

    def __init__(self, network: nn.Module, hidden_layers: Sequence[str], shape: Shape) -> None:
        self.network = network
        self.device = next(network.parameters()).device
        self._watched = [network.get_submodule(name) for name in hidden_layers]
        self.layers = [*hidden_layers, "logits", "softmax"]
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
            logits = self.network(images).float()
        finally:
            for hook in hooks:
                hook.remove()
        record(logits)
        record(logits.softmax(1))
        return Observation(logits, outputs)

    @torch.no_grad()
    def predict(self, pixels: Tensor) -> Tensor:
        return in_batches(
            lambda batch: self.network(to_float(batch, self.device)).argmax(1), pixels
        )

    @torch.no_grad()
    def scaled_outputs(self, pixels: Tensor) -> Tensor:
        return in_batches(lambda batch: self.observe(to_float(batch, self.device)).scaled(), pixels)
