"""A user's model as a network that maps images in [0, 1] to logits."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.classifiers.opaque import Opaque, from_module, is_weightless
from fuzzgan.classifiers.outputs import Head, heads_in, tensors_in
from fuzzgan.classifiers.settings import Preprocessing
from fuzzgan.classifiers.trace import Call, feeding, rounding_of, trace
from fuzzgan.classifiers.white_box import WhiteBox, first_tensor
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError, users_code
from fuzzgan.domains.operations import resized
from fuzzgan.networks.weights import fingerprint, serialise

# ITU-R 601, as Pillow and torchvision use it.
LUMA = (0.299, 0.587, 0.114)
# From all of a model's heads to those that may be meant.
HeadChoice = Callable[[list[Head]], list[Head]]


def _may_train(module: nn.Module) -> bool:
    """Any other module might give other outputs in training, such as an auxiliary head's."""
    kind = type(module)
    is_norm = isinstance(module, nn.modules.batchnorm._NormBase)
    is_drop = "Drop" in kind.__name__ and not any(module.parameters())
    return is_norm or is_drop or isinstance(module, nn.MultiheadAttention)


class Adapter(nn.Module):
    """`probe` is a few images, on the model's device. It reads the first of its `heads`."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, model: nn.Module, preprocessing: Preprocessing, probe: Tensor, choose: HeadChoice
    ) -> None:
        super().__init__()
        self.model, self.layout = model, torch.contiguous_format
        self._prepare_by(preprocessing, probe.device)
        self.eval()
        if not isinstance(model, Opaque) and is_weightless(model) and not self._has_slope(probe):
            self.model = from_module(model, probe.device).to(probe.device)  # It wraps a runtime.
        # With images that the model is unsure of, too.
        noise = torch.rand(probe[:1].shape, generator=torch.Generator().manual_seed(0))
        varied = torch.cat([probe, probe.mean(0, keepdim=True), noise.to(probe.device)])
        calls, output = self.trace(varied)
        self.rounding = rounding_of(calls)
        self.heads = choose(heads_in(output, calls, len(varied)))
        self._try_channels_last(probe)

    @property
    def head(self) -> Head:
        return self.heads[0]

    @property
    def classes(self) -> int:
        return self.head.classes

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self.model.modules():
            module.training = module.training and _may_train(module)
            if isinstance(module, nn.RNNBase):
                # cuDNN has no backward pass in evaluation mode. Without dropout they are alike.
                module.training, module.dropout = True, 0.0
        return self

    def _prepare_by(self, preprocessing: Preprocessing, device: torch.device) -> None:
        self.preprocessing = preprocessing
        for name, values in (("mean", preprocessing.mean), ("std", preprocessing.std)):
            self.register_buffer(name, torch.tensor(values, device=device).view(-1, 1, 1), False)

    @contextmanager
    def trying(self, **changes: Any) -> Iterator[None]:
        """Another preprocessing, for the block."""
        usual = self.preprocessing
        self._prepare_by(usual.model_copy(update=changes), self.mean.device)
        try:
            yield
        finally:
            self._prepare_by(usual, self.mean.device)

    def _has_slope(self, probe: Tensor) -> bool:
        with suppress(FuzzGANError), torch.enable_grad():
            output = self._run(probe.clone().requires_grad_())
            return any(each.requires_grad for _, each in tensors_in(output))
        return False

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
        if self.preprocessing.channel_order == "bgr":
            images = images.flip(1)
        images = (resized(images, size).expand(-1, channels, -1, -1) - self.mean) / self.std
        with users_code(f"Running the model on a batch of shape {tuple(images.shape)}"):
            # A copy has the layout's own strides, even with one channel.
            return self.model(images.clone(memory_format=self.layout))

    @torch.no_grad()
    def trace(self, images: Tensor) -> tuple[list[Call], Any]:
        return trace(self.model, lambda: self._run(images))

    def calls_feeding(self, images: Tensor) -> set[tuple[str, int]]:
        """Each module's name and call that the head depends on, or none if gradients fail."""
        with suppress(FuzzGANError), torch.enable_grad():
            calls, logits = trace(self.model, lambda: self(images.clone().requires_grad_()))
            return {(call.name, call.number) for call in feeding(calls, logits)}
        return set()

    def forward(self, images: Tensor) -> Tensor:
        if not len(images):
            return images.new_zeros(0, self.classes)
        if len(images) == 1:  # A model that calls squeeze() would lose the batch's axis.
            return self.forward(images.expand(2, -1, -1, -1))[:1]
        given: list[Tensor] = []
        with ExitStack() as hooks:
            if source := self.head.source:
                hooks.enter_context(
                    self.model.get_submodule(source[0]).register_forward_hook(
                        lambda _module, _inputs, output: given.append(first_tensor(output).clone())
                    )
                )
            output = self._run(images)
        return self.head.logits(output, given[source[1]] if source else None, len(images))


class UsersModel(WhiteBox):
    """Its weights are those of the model inside the adapter, which its owner would recognise."""

    network: Adapter

    def fingerprint(self) -> str:
        return fingerprint(self.network.model)

    def weights_file(self, network: nn.Module) -> bytes:
        return serialise(network.get_submodule("model"))

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self.network.head.kind == "sigmoids" else logits.softmax(1)

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Cross-entropy ignores a shift of all logits, which would move every sigmoid."""
        if self.network.head.kind != "sigmoids":
            return super().loss(logits, labels)
        wanted = torch.zeros_like(logits).scatter(1, labels[:, None], 1.0)
        return F.binary_cross_entropy_with_logits(logits, wanted, reduction="sum") / len(labels)

    def for_steering(self, compute: Compute) -> Self:
        """It may be costly, and steering needs only the direction of its gradient."""
        return self.for_training(compute)
