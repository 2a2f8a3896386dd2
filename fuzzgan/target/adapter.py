"""A user's model as a network that maps images in [0, 1] to logits."""

from contextlib import ExitStack, suppress
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.errors import FuzzGANError
from fuzzgan.imaging.operations import resized
from fuzzgan.networks.weights import fingerprint
from fuzzgan.target.loading import users_code
from fuzzgan.target.model import Target, first_tensor
from fuzzgan.target.outputs import read_outputs
from fuzzgan.target.settings import Preprocessing
from fuzzgan.target.trace import Call, trace

# ITU-R 601, as Pillow and torchvision use it.
LUMA = (0.299, 0.587, 0.114)


class Adapter(nn.Module):
    """`probe` is a few images. `classes` helps to pick among several outputs."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, model: nn.Module, preprocessing: Preprocessing, probe: Tensor, classes: int | None
    ) -> None:
        super().__init__()
        self.model, self.preprocessing = model, preprocessing
        self.layout = torch.contiguous_format
        self.normalise_by(preprocessing.mean, preprocessing.std)
        # With images that the model is unsure of, too.
        noise = torch.rand(probe[:1].shape, generator=torch.Generator().manual_seed(0))
        varied = torch.cat([probe, probe.mean(0, keepdim=True), noise])
        calls, output = self.trace(varied)
        self.reading = read_outputs(output, calls, len(varied), classes)
        self.training = False
        with torch.no_grad():
            self.classes = self(probe).shape[1]
        self._try_channels_last(probe)

    def normalise_by(self, mean: list[float], std: list[float]) -> None:
        device = self.mean.device if hasattr(self, "mean") else None
        for name, values in (("mean", mean), ("std", std)):
            self.register_buffer(name, torch.tensor(values, device=device).view(-1, 1, 1), False)

    def _try_channels_last(self, probe: Tensor) -> None:
        """It is faster, but a model that calls view() on a feature map cannot take it."""
        self.layout = torch.channels_last
        with suppress(FuzzGANError, RuntimeError), torch.enable_grad():
            self._lay_out_weights()
            self(probe.clone().requires_grad_()).sum().backward()
            return
        self.layout = torch.contiguous_format
        self._lay_out_weights()

    def _lay_out_weights(self) -> None:
        for weight in self.model.parameters():
            if weight.ndim == 4:
                weight.data = weight.data.clone(memory_format=self.layout)

    def _run(self, images: Tensor) -> Any:
        channels, size = self.preprocessing.channels, self.preprocessing.size
        if images.shape[1] > channels:
            images = (images * images.new_tensor(LUMA).view(3, 1, 1)).sum(1, keepdim=True)
        images = (resized(images, size).expand(-1, channels, -1, -1) - self.mean) / self.std
        with users_code(f"Running the model on a batch of shape {tuple(images.shape)}"):
            # A copy has the layout's own strides, even with one channel.
            return self.model(images.clone(memory_format=self.layout))

    def trace(self, images: Tensor) -> tuple[list[Call], Any]:
        return trace(self.model, lambda: self._run(images))

    def forward(self, images: Tensor) -> Tensor:
        if not len(images):
            return images.new_zeros(0, self.classes)
        if len(images) == 1:  # A model that calls squeeze() would lose the batch's axis.
            return self.forward(images.expand(2, -1, -1, -1))[:1]
        given: list[Tensor] = []
        with ExitStack() as hooks:
            if source := self.reading.source:
                hooks.enter_context(
                    self.model.get_submodule(source[0]).register_forward_hook(
                        lambda _module, _inputs, output: given.append(first_tensor(output).clone())
                    )
                )
            output = self._run(images)
        return self.reading.logits(output, given[source[1]] if source else None, len(images))


def unwrapped(network: nn.Module) -> nn.Module:
    """The module whose weights a user would recognise."""
    return network.model if isinstance(network, Adapter) else network


def fingerprint_of(target: Target) -> str:
    return fingerprint(unwrapped(target.network))
