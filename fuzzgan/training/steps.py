"""The parts of a training step: a batch, a learning rate, a descent."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from fuzzgan.compute import Compute
from fuzzgan.data.images import Images

GAN_BETAS = (0.5, 0.999)


class Batches:
    """Shuffled epochs, addressed by step number so that a resumed run sees the same batches."""

    def __init__(self, images: Images, size: int, compute: Compute) -> None:
        self.images, self.size, self.compute = images, min(size, len(images)), compute
        self.per_epoch = len(images) // self.size
        self._epoch, self._order = -1, torch.empty(0)

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        epoch, batch = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            with self.compute.stream(f"epoch {epoch}").seeded():
                self._epoch, self._order = epoch, torch.randperm(len(self.images))
        chosen = self._order[batch * self.size : (batch + 1) * self.size]
        return self.images[chosen].on(self.compute.device)


def adam(parameters: Iterable[nn.Parameter], betas: tuple[float, float] = (0.9, 0.999)) -> Adam:
    """The learning rate is set at each `descend`."""
    return Adam(parameters, betas=betas, foreach=True)


def rise_and_fall(step: int, steps: int) -> float:
    """A factor on the learning rate: up over the first 5% of the steps, then a cosine to 0."""
    return min(1, (step + 1) / (0.05 * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def descend(
    optimizer: Optimizer, loss: Tensor, learning_rate: float, max_norm: float | None = None
) -> None:
    """One step. Only this optimizer's parameters get gradients, which spares an adversary's."""
    (group,) = optimizer.param_groups
    group["lr"] = learning_rate
    optimizer.zero_grad()
    loss.backward(inputs=group["params"])
    if max_norm:
        nn.utils.clip_grad_norm_(group["params"], max_norm, foreach=True)
    optimizer.step()
