"""The `paper` method: Equations 1 to 7, with the target's layers taken in turn."""

from functools import partial
from typing import Literal

import torch
from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier, min_max
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute
from fuzzgan.core.settings import Count, Section
from fuzzgan.data.images import Dataset, Images, pixel_statistics
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.oracle import Opinion, Oracle
from fuzzgan.paper.snapshots import Snapshots
from fuzzgan.searches.gan import equations
from fuzzgan.searches.gan.adversary import build_gan, discriminate
from fuzzgan.searches.gan.discriminator import Discriminator
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.gan.settings import GanSettings, MethodSettings
from fuzzgan.searches.search import Search
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.descent import GAN_BETAS, Descent
from fuzzgan.training.loop import Schedule, train

# The two searches that the reproduction sets side by side.
METHODS = ("refereed", "paper")


class SnapshotSettings(Section):
    count: Count
    candidates: Count


class PaperSettings(MethodSettings):
    warm_start: bool
    epochs: Count
    error_outputs: Literal["logits", "softmax"]
    neuron_outputs: Literal["raw", "scaled"]
    class_head_sees_generated: bool
    snapshots: SnapshotSettings


class PaperGenerator(Search):
    """The paper's g(z, c, l)."""

    name = "paper"

    def __init__(self, target: Classifier, generator: Generator) -> None:
        super().__init__(target)
        self.generator = generator

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        images: Tensor = self.generator(self.generator.noise(starts), starts, neurons)
        return images


class EveryError(Oracle):
    """The paper keeps them all. The referee's confidence is only noted."""

    def __init__(self, referee: Judge) -> None:
        self.referee = referee

    def screen(self, errors: Images, starts: Tensor) -> Opinion:
        return Opinion(torch.ones(len(errors), dtype=torch.bool), *self.referee.examine(errors))


def train_paper(
    data: Dataset,
    target: WhiteBox,
    warm: tuple[Generator, Discriminator],
    gan: GanSettings,
    settings: PaperSettings,
    compute: Compute,
    snapshots: Snapshots | None = None,
) -> tuple[Generator, Discriminator, Curves]:
    lambda2 = settings.lambda2_by_layer(target.layers)
    generator, discriminator = build_gan(data, gan, compute, target.layer_sizes)
    if settings.warm_start:
        generator.load_state_dict(warm[0].state_dict(), strict=False)  # It has no transformers.
        discriminator.load_state_dict(warm[1].state_dict())
    else:
        # From grey, the rush to a dark background overshoots into the tanh's flat end, for good.
        generator.start_at(pixel_statistics(data.train.pixels)[0])
    batches = Batches(data.train, settings.batch_size, compute)
    descend_generator, descend_discriminator = (
        Descent({network: settings.learning_rate}, compute, GAN_BETAS)
        for network in (generator, discriminator)
    )

    def step(real: Tensor, labels: Tensor, layer: int) -> dict[str, Tensor]:
        classes = torch.randint_like(labels, target.classes)
        index = torch.randint_like(labels, target.layer_sizes[layer])
        with compute.autocast():
            neurons = index + generator.first_neurons[layer]
            drawn = generator(generator.noise(classes), classes, neurons, layer)
            on_real, on_drawn, real_classes, drawn_classes = discriminate(
                discriminator, real, drawn
            )
        class_term = equations.class_loss(real_classes, labels)
        if settings.class_head_sees_generated:
            class_term = (class_term + equations.class_loss(drawn_classes, classes)) / 2
        real_term = equations.real_loss(on_real, on_drawn)
        loss = equations.discriminator_loss(class_term, real_term)
        descend_discriminator(loss)

        with compute.autocast():
            on_drawn, drawn_classes = discriminator(drawn)
        seen = target.observe(drawn)
        outputs = seen.outputs[layer]
        valid = equations.valid_loss(equations.class_loss(drawn_classes, classes), on_drawn)
        error = equations.error_loss(
            seen.logits if settings.error_outputs == "logits" else seen.logits.softmax(1), classes
        )
        neuron = equations.neuron_loss(
            min_max(outputs) if settings.neuron_outputs == "scaled" else outputs, index
        )
        loss = equations.generator_loss(valid, error, neuron, settings.lambda1, lambda2[layer])
        descend_generator(loss)
        return {
            "discriminator": real_term,
            "valid": valid,
            "error": error,
            "neuron": neuron,
            "error_rate": (seen.logits.argmax(1) != classes).float().mean(),
        }

    schedule = Schedule(
        batches,
        settings.epochs * batches.per_epoch,
        phase=lambda number: number % len(target.layers),
        after_epoch=partial(snapshots.after_epoch, generator, compute) if snapshots else None,
    )
    state = (generator, discriminator, descend_generator, descend_discriminator)
    curves = train("paper", step, schedule, (*state, snapshots) if snapshots else state, compute)
    return generator.eval(), discriminator.eval(), curves
