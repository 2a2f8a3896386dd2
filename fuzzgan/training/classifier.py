"""Training a target, or training it further."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Images
from fuzzgan.target.adapter import training_loss
from fuzzgan.target.model import predict
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.loop import Schedule, train
from fuzzgan.training.settings import ClassifierSettings
from fuzzgan.training.steps import Descent, rise_and_fall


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
) -> Curves:
    """Train in place, on `images` and `extra`. What `after_epoch` gives joins the curves."""
    compute = compute.suited_to(network)
    batches = Batches(images, settings.batch_size, compute, extra)
    steps = settings.epochs * batches.per_epoch
    descend = Descent({network.requires_grad_(): settings.learning_rate}, compute)

    def step(inputs: Tensor, labels: Tensor, _: int) -> dict[str, Tensor]:
        with compute.autocast():
            logits = network.train()(inputs)
        descend(loss := training_loss(network, logits.float(), labels))
        network.eval()
        return {"loss": loss}

    schedule = Schedule(
        batches, steps, partial(rise_and_fall, steps=steps), after_epoch=after_epoch
    )
    curves = train(name, step, schedule, [network, descend], compute)
    network.eval()
    return curves
