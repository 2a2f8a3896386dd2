"""Training a target, or training it further."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.classifiers.white_box import WhiteBox, predict
from fuzzgan.core.compute import Compute
from fuzzgan.core.settings import Count, Positive, Section
from fuzzgan.data.images import Dataset, Images
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.descent import Descent, rise_and_fall
from fuzzgan.training.loop import Schedule, train


class ClassifierSettings(Section):
    epochs: Count
    batch_size: Count
    learning_rate: Positive


class RetrainSettings(ClassifierSettings):
    images: Count | None
    repeats: Count


def accuracy(network: nn.Module, images: Images) -> Tensor:
    return (predict(network, images.pixels) == images.labels).double().mean()


def train_classifier(
    name: str,
    network: nn.Module,
    images: Images,
    settings: ClassifierSettings,
    compute: Compute,
    extra: Images | None = None,
    after_epoch: Callable[[], dict[str, Tensor]] = dict,
    loss_of: Callable[[Tensor, Tensor], Tensor] = F.cross_entropy,
) -> Curves:
    """Train in place, on `images` and `extra`. What `after_epoch` gives joins the curves."""
    compute = compute.suited_to(network)
    batches = Batches(images, settings.batch_size, compute, extra)
    steps = settings.epochs * batches.per_epoch
    descend = Descent({network.requires_grad_(): settings.learning_rate}, compute)

    def step(inputs: Tensor, labels: Tensor, _: int) -> dict[str, Tensor]:
        with compute.autocast():
            logits = network.train()(inputs)
        descend(loss := loss_of(logits.float(), labels))
        network.eval()
        return {"loss": loss}

    schedule = Schedule(
        batches, steps, partial(rise_and_fall, steps=steps), after_epoch=after_epoch
    )
    curves = train(name, step, schedule, [network, descend], compute)
    network.eval()
    return curves


def retrained(
    name: str,
    target: WhiteBox,
    data: Dataset,
    tests: Images,
    settings: RetrainSettings,
    compute: Compute,
) -> tuple[nn.Module, list[float]]:
    """A retrained copy of its network, and its clean test accuracy after each epoch."""
    copy = deepcopy(target.network)
    curves = train_classifier(
        name,
        copy,
        data.train[: settings.images],
        settings,
        compute,
        tests[torch.arange(len(tests)).repeat(settings.repeats)],
        lambda: {"accuracy": accuracy(copy, data.test)},
        target.loss,
    )
    return copy, [point["accuracy"] for point in curves if "accuracy" in point]
