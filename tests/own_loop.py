"""A user's own loops, under torchrun for test_augment.py. Each process writes what it saw."""

import os
from pathlib import Path

import lightning
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

import fuzzgan
from fuzzgan.core.files import write_json
from tests import models


def loader(augment, **options):
    steps = [v2.Grayscale(), augment, v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    images = ImageFolder("images/val", v2.Compose([*steps, v2.Normalize([0.1], [0.2])]))
    return DataLoader(images, 20, sampler=DistributedSampler(images), **options)


def network():
    return nn.Sequential(nn.BatchNorm2d(1), models.plain(1))


class Learner(lightning.LightningModule):
    def __init__(self, augment):
        super().__init__()
        self.model, self.augment = network(), augment

    def training_step(self, batch, _):
        images, labels = batch
        images = self.augment.hardest(self.model, images, labels)
        return F.cross_entropy(self.model(images), labels)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


def main():
    torch.distributed.init_process_group("gloo")
    torch.manual_seed(rank := int(os.environ["RANK"]))
    augment, model = fuzzgan.Augment("run"), DistributedDataParallel(network())
    sgd = torch.optim.SGD(model.parameters(), 0.1)
    for images, labels in loader(augment, num_workers=1, multiprocessing_context="fork"):
        images = augment.hardest(model, images, labels, tries=2 + rank)
        sgd.zero_grad()
        F.cross_entropy(model(images), labels).backward()
        sgd.step()
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = lightning.Trainer(accelerator="cpu", devices=2, strategy="ddp", max_epochs=1, **quiet)
    trainer.fit(learner := Learner(augment), loader(augment))
    seen = [
        [m[1][0].weight.sum().item(), int(m[0].num_batches_tracked)]
        for m in (model.module, learner.model)
    ]
    write_json(Path(f"{rank}.json"), seen)


if __name__ == "__main__":
    main()
