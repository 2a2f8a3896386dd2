"""Training a target, or training it further."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.compute import Compute, in_batches
from fuzzgan.data.images import Images, to_float
from fuzzgan.training.loop import Curves, train
from fuzzgan.training.settings import ClassifierSettings
from fuzzgan.training.steps import Batches, adam, descend, rise_and_fall


@torch.no_grad()
def accuracy(network: nn.Module, images: Images) -> Tensor:
    device = next(network.parameters()).device
    predicted = in_batches(lambda batch: network(to_float(batch, device)).argmax(1), images.pixels)
    return (predicted == images.labels).double().mean()


def train_classifier(
    name: str,
    network: nn.Module,
    images: Images,
    settings: ClassifierSettings,
    compute: Compute,
    after_epoch: Callable[[], dict[str, Tensor]] = dict,
) -> Curves:
    """Train `network` in place. What `after_epoch` returns joins the curves."""
    batches = Batches(images, settings.batch_size, compute)
    steps = settings.epochs * batches.per_epoch
    optimizer = adam(network.requires_grad_().parameters())

    def step(number: int) -> dict[str, Tensor]:
        inputs, labels = batches[number]
        loss = F.cross_entropy(network.train()(inputs), labels)
        descend(optimizer, loss, settings.learning_rate * rise_and_fall(number, steps))
        network.eval()
        return {"loss": loss} | ({} if (number + 1) % batches.per_epoch else after_epoch())

    return train(name, step, steps, [network, optimizer], compute, batches.per_epoch)
