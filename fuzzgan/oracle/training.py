"""Training a referee or an auditor on real images and on spoilt ones."""

from functools import partial
from pathlib import Path
from typing import Annotated, Self

import torch
import torch.nn.functional as F
from pydantic import Field, model_validator
from torch import Tensor, nn

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, Positive, Section, Weight
from fuzzgan.data.images import Dataset
from fuzzgan.domains.operations import resized, sometimes
from fuzzgan.networks.backbone import BackboneSettings
from fuzzgan.networks.weights import build
from fuzzgan.oracle.networks import JUDGES, PhotoJudge, domain_of
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.descent import Descent, rise_and_fall
from fuzzgan.training.loop import Schedule, train


class JudgeSettings(Section):
    """Either a `width`, to train from random weights, or a pretrained `backbone`, for photos."""

    width: Count | None = None
    backbone: BackboneSettings | None = None
    steps: Count
    batch_size: Count
    spoilt_per_batch: Annotated[Count, Field(ge=10)]
    learning_rate: Positive
    head_learning_rate: Positive | None = None
    augmentation: Annotated[Weight, Field(ge=0.25, le=2)]
    mirror: bool

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.width is None) == (self.backbone is None):
            raise ValueError("give either width or backbone")
        if (self.head_learning_rate is None) != (self.backbone is None):
            raise ValueError("backbone and head_learning_rate go together")
        return self


def build_judge(
    name: str, data: Dataset, settings: JudgeSettings, root: Path, compute: Compute
) -> nn.Module:
    """A relative path to a backbone's weights starts at `root`."""
    classes, backbone = len(data.classes), settings.backbone
    if backbone:
        judge = build(
            PhotoJudge, compute, classes=classes, model=backbone.model, side=backbone.side
        )
        judge.backbone.load(backbone.weights, root)
        return judge
    return build(JUDGES[name], compute, shape=data.shape, classes=classes, width=settings.width)


def train_judge(
    name: str, network: nn.Module, data: Dataset, settings: JudgeSettings, compute: Compute
) -> Curves:
    domain = domain_of(network.train())
    if compute.ranks > 1 and settings.batch_size < (least := compute.ranks * len(domain.spoilers)):
        raise FuzzGANError(
            f"For {compute.ranks} processes, {name}.batch_size must be at least {least}: "
            "each has to spoil an image in every way."
        )
    spoilt_count = max(settings.spoilt_per_batch // compute.ranks, len(domain.spoilers))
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
        spoilt = domain.spoil(real[:spoilt_count], labels[:spoilt_count])
        # Both kinds are varied alike, so that no trace of the variation tells them apart.
        images = torch.cat([real, spoilt])
        images = sometimes(0.5, images.flip(3), images) if settings.mirror else images
        images = domain.vary(images, settings.augmentation)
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
