"""Training a referee or an auditor on real images and on spoilt ones."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.imaging.augment import spoil, vary
from fuzzgan.training.loop import Curves, train
from fuzzgan.training.settings import JudgeSettings
from fuzzgan.training.steps import Batches, adam, descend, rise_and_fall


def train_judge(
    name: str, network: nn.Module, data: Dataset, settings: JudgeSettings, compute: Compute
) -> Curves:
    batches = Batches(data.train, settings.batch_size, compute)
    optimizer = adam(network.train().parameters())

    def step(number: int) -> dict[str, Tensor]:
        real, labels = batches[number]
        spoilt = spoil(real[: settings.spoilt_per_batch], labels[: settings.spoilt_per_batch])
        # Both kinds are varied alike, so that no trace of the variation tells them apart.
        images = vary(torch.cat([real, spoilt]), settings.augmentation)
        with compute.autocast():
            logits = network(images)
        loss = F.cross_entropy(
            logits.float(), F.pad(labels, (0, len(spoilt)), value=len(data.classes))
        )
        descend(optimizer, loss, settings.learning_rate * rise_and_fall(number, settings.steps))
        return {"loss": loss}

    curves = train(name, step, settings.steps, [network, optimizer], compute)
    network.eval()
    return curves
