"""Descending a loss, in one process or in several."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim import Adam

from fuzzgan.core.compute import Compute

GAN_BETAS = (0.5, 0.999)


def rise_and_fall(step: int, steps: int) -> float:
    """A factor on the learning rate: up over the first 5% of the steps, then a cosine to 0."""
    return min(1, (step + 1) / (0.05 * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


class _Owner(nn.ParameterList):
    """Hands a finished loss to DDP, which then averages these parameters' gradients.

    Wrapping a network would not do: DDP wants one backward pass for each forward pass, and a
    GAN runs its discriminator again for the generator's sake.
    """

    def __call__(self, loss: Tensor) -> Tensor:
        return loss


class Descent:
    """Adam on some networks. Only they get gradients, which spares an adversary's."""

    def __init__(
        self,
        learning_rates: dict[nn.Module, float],
        compute: Compute,
        betas: tuple[float, float] = (0.9, 0.999),
        max_norm: float | None = None,
        paced: bool = True,
    ) -> None:
        groups = [{"params": list(network.parameters())} for network in learning_rates]
        self.parameters = [parameter for group in groups for parameter in group["params"]]
        self.max_norm, self.paced, self._rates = max_norm, paced, list(learning_rates.values())
        # A CUDA graph keeps a number for good, but reads a tensor anew at each replay.
        self._held = [torch.zeros((), device=compute.device) for _ in groups if compute.graphs]
        fused = compute.graphs or compute.device.type == "cpu"
        self._adam = Adam(
            groups, betas=betas, foreach=not fused, fused=fused, capturable=compute.graphs
        )
        self._owner: nn.Module = _Owner(self.parameters)
        if compute.ranks > 1:
            # A step leaves out some heads, and all transformers but one.
            self._owner = DistributedDataParallel(self._owner, find_unused_parameters=True)

    def set_pace(self, factor: float) -> None:
        """Call it before each step."""
        for index, group in enumerate(self._adam.param_groups):
            rate = self._rates[index] * (factor if self.paced else 1)
            group["lr"] = self._held[index].fill_(rate) if self._held else rate

    def __call__(self, loss: Tensor) -> None:
        self._adam.zero_grad()
        self._owner(loss).backward(inputs=self.parameters)
        if self.max_norm:
            nn.utils.clip_grad_norm_(self.parameters, self.max_norm, foreach=True)
        self._adam.step()

    def state_dict(self) -> dict[str, Any]:
        return self._adam.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state)
