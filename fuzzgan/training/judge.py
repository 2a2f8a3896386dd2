"""Training a referee or an auditor on real images and on spoilt ones."""

from functools import partial
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.errors import FuzzGANError
from fuzzgan.imaging.operations import resized, sometimes
from fuzzgan.networks.judges import JUDGES, PhotoJudge, lessons_for
from fuzzgan.networks.weights import build
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.loop import Schedule, train
from fuzzgan.training.settings import JudgeSettings
from fuzzgan.training.steps import Descent, rise_and_fall


def build_judge(
    name: str, data: Dataset, settings: JudgeSettings, pretrained: Path | None, compute: Compute
) -> nn.Module:
    """`pretrained` is the file with the backbone's weights, where the settings name one."""
    classes, backbone = len(data.classes), settings.backbone
    if backbone and pretrained:
        judge = build(
            PhotoJudge, compute, classes=classes, model=backbone.model, side=backbone.side
        )
        judge.backbone.load(pretrained)
        return judge
    return build(JUDGES[name], compute, shape=data.shape, classes=classes, width=settings.width)


def train_judge(
    name: str, network: nn.Module, data: Dataset, settings: JudgeSettings, compute: Compute
) -> Curves:
    lessons = lessons_for(network.train())
    if compute.ranks > 1 and settings.batch_size < (least := compute.ranks * len(lessons.spoilers)):
        raise FuzzGANError(
            f"For {compute.ranks} processes, {name}.batch_size must be at least {least}: "
            "each has to spoil an image in every way."
        )
    spoilt_count = max(settings.spoilt_per_batch // compute.ranks, len(lessons.spoilers))
    rates = {network: settings.learning_rate}
    if isinstance(network, PhotoJudge) and settings.head_learning_rate:
        rates = {
            network.backbone: settings.learning_rate,
            network.head: settings.head_learning_rate,
        }
    descend = Descent(rates, compute)

    def step(real: Tensor, labels: Tensor, _: int) -> dict[str, Tensor]:
        if settings.backbone and max(real.shape[2:]) > settings.backbone.side:
            real = resized(real, (settings.backbone.side,) * 2)  # The judge sees no more.
        spoilt = lessons.spoil(real[:spoilt_count], labels[:spoilt_count])
        # Both kinds are varied alike, so that no trace of the variation tells them apart.
        images = torch.cat([real, spoilt])
        images = sometimes(0.5, images.flip(3), images) if settings.mirror else images
        images = lessons.vary(images, settings.augmentation)
        with compute.autocast():
            logits = network(images)
        labels = F.pad(labels, (0, len(spoilt)), value=len(data.classes))
        descend(loss := F.cross_entropy(logits.float(), labels))
        return {"loss": loss}

    batches = Batches(data.train, settings.batch_size, compute)
    schedule = Schedule(batches, settings.steps, partial(rise_and_fall, steps=settings.steps))
    curves = train(name, step, schedule, [network, descend], compute)
    network.eval()
    return curves
