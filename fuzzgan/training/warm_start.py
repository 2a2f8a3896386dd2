"""A clean, varied conditional generator, trained without the target.

It starts as the decoder of a variational autoencoder, which cannot collapse, and is then
sharpened against the discriminator.
"""

from math import prod

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset, Shape
from fuzzgan.networks.discriminator import Discriminator
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.weights import build
from fuzzgan.training.adversary import build_gan, discriminate
from fuzzgan.training.equations import class_loss, discriminator_loss, real_loss
from fuzzgan.training.loop import Curves, train
from fuzzgan.training.settings import GanSettings, WarmStartSettings
from fuzzgan.training.steps import GAN_BETAS, Batches, adam, descend, rise_and_fall


class Posterior(nn.Module):
    """The autoencoder's encoder: the mean and log variance of the noise behind an image."""

    def __init__(self, shape: Shape, classes: int, noise_size: int, width: int) -> None:
        super().__init__()
        self.pixels = nn.Linear(prod(shape), width)
        self.embedding = nn.Embedding(classes, width)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, 2 * noise_size))

    def forward(self, images: Tensor, classes: Tensor) -> tuple[Tensor, ...]:
        moments: Tensor = self.head(self.pixels(images.flatten(1)) + self.embedding(classes))
        return moments.float().chunk(2, 1)


def warm_start(
    data: Dataset, gan: GanSettings, settings: WarmStartSettings, compute: Compute
) -> tuple[Generator, Discriminator, Curves]:
    generator, discriminator = build_gan(data, gan, compute)
    posterior = build(
        Posterior,
        compute,
        shape=data.shape,
        classes=len(data.classes),
        noise_size=gan.noise_size,
        width=settings.encoder_width,
    )
    batches = Batches(data.train, settings.batch_size, compute)
    autoencoder_optimizer = adam([*generator.parameters(), *posterior.parameters()])
    generator_optimizer = adam(generator.parameters(), GAN_BETAS)
    discriminator_optimizer = adam(discriminator.parameters(), GAN_BETAS)

    def autoencoder_step(number: int) -> dict[str, Tensor]:
        real, classes = batches[number]
        with compute.autocast():
            mean, log_variance = posterior(real, classes)
            noise = mean + (log_variance / 2).exp() * torch.randn_like(mean)
            drawn = generator.before_tanh(generator.encoder(noise, classes))
        # (tanh(x) + 1) / 2 is sigmoid(2x). A loss on pixels would stall where the tanh saturates.
        mismatch = F.binary_cross_entropy_with_logits(2 * drawn, real, reduction="sum")
        divergence = (mean.square() + log_variance.exp() - 1 - log_variance).sum() / 2
        loss = (settings.reconstruction_weight * mismatch + divergence) / len(real)
        rate = settings.autoencoder_learning_rate * rise_and_fall(
            number, settings.autoencoder_steps
        )
        descend(autoencoder_optimizer, loss, rate)
        return {"autoencoder": loss}

    def adversarial_step(number: int) -> dict[str, Tensor]:
        real, classes = batches[number]
        pace = min(1, 2 * (steps - number) / settings.adversarial_steps)
        with compute.autocast():
            drawn = generator(generator.noise(classes), classes)
            on_real, on_drawn, real_classes, _ = discriminate(discriminator, real, drawn, classes)
        real_term = real_loss(on_real, on_drawn)
        loss = discriminator_loss(class_loss(real_classes, classes), real_term)
        descend(discriminator_optimizer, loss, settings.discriminator_learning_rate * pace)
        with compute.autocast():
            fooling = F.softplus(-discriminator(drawn, classes)[0]).mean()
        descend(generator_optimizer, fooling, settings.generator_learning_rate * pace)
        return {"discriminator": real_term, "generator": fooling}

    def step(number: int) -> dict[str, Tensor]:
        return (autoencoder_step if number < settings.autoencoder_steps else adversarial_step)(
            number
        )

    steps = settings.autoencoder_steps + settings.adversarial_steps
    optimizers = (autoencoder_optimizer, generator_optimizer, discriminator_optimizer)
    curves = train(
        "warm start", step, steps, (generator, discriminator, posterior, *optimizers), compute
    )
    return generator.eval(), discriminator.eval(), curves
