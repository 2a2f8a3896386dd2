"""A clean, varied conditional generator, trained without the target.

It starts as the decoder of an autoencoder, which cannot collapse, and is then
sharpened against the discriminator.
"""

from pathlib import Path

import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.core.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.networks.weights import build
from fuzzgan.searches.gan.adversary import build_gan, discriminate
from fuzzgan.searches.gan.discriminator import Discriminator
from fuzzgan.searches.gan.encoders import Layout, Posterior
from fuzzgan.searches.gan.equations import class_loss, discriminator_loss, fooling_loss, real_loss
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.gan.photo_aid import PhotoAid
from fuzzgan.searches.gan.settings import GanSettings, WarmStartSettings
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.descent import GAN_BETAS, Descent, rise_and_fall
from fuzzgan.training.loop import Schedule, train


def _encoder(
    data: Dataset, gan: GanSettings, settings: WarmStartSettings, compute: Compute
) -> nn.Module:
    sizes = {"classes": len(data.classes), "noise_size": gan.noise_size}
    if settings.photos:
        return compute.place(Layout(data.train, **sizes, cell_pixels=settings.photos.cell_pixels))
    return build(Posterior, compute, shape=data.shape, **sizes, width=settings.encoder_width)


def warm_start(
    data: Dataset,
    gan: GanSettings,
    settings: WarmStartSettings,
    compute: Compute,
    root: Path = Path(),
) -> tuple[Generator, Discriminator, Curves]:
    """A relative path to a backbone's weights starts at `root`."""
    generator, discriminator = build_gan(data, gan, compute)
    posterior, aid = _encoder(data, gan, settings, compute), None
    if settings.photos:
        aid = PhotoAid(len(data.classes), settings.photos, root, compute)
    descents = descend_autoencoder, descend_generator, descend_discriminator = (
        Descent(
            {nn.ModuleList([generator, posterior]): settings.autoencoder_learning_rate}, compute
        ),
        Descent({generator: settings.generator_learning_rate}, compute, GAN_BETAS),
        Descent({discriminator: settings.discriminator_learning_rate}, compute, GAN_BETAS),
    )

    def autoencoder_step(real: Tensor, classes: Tensor) -> dict[str, Tensor]:
        with compute.autocast():
            noise, divergence = posterior(real, classes)
            drawn = generator.pixel_logits(noise, classes)
        # A loss on pixels would stall where they saturate.
        mismatch = F.binary_cross_entropy_with_logits(drawn, real, reduction="sum")
        loss = (settings.reconstruction_weight * mismatch + divergence) / len(real)
        descend_autoencoder(loss)
        return {"autoencoder": loss}

    def adversarial_step(real: Tensor, classes: Tensor) -> dict[str, Tensor]:
        with compute.autocast():
            noise = posterior(real, classes)[0].detach() if aid else generator.noise(classes)
            drawn = generator(noise, classes)
            on_real, on_drawn, real_classes, _ = discriminate(discriminator, real, drawn, classes)
        real_term = real_loss(on_real, on_drawn)
        descend_discriminator(discriminator_loss(class_loss(real_classes, classes), real_term))
        with compute.autocast():
            fooling = fooling_loss(discriminator(drawn, classes)[0])
        descend_generator(fooling + aid.teach(real, drawn, classes) if aid else fooling)
        return {"discriminator": real_term, "generator": fooling}

    def step(real: Tensor, classes: Tensor, adversarial: int) -> dict[str, Tensor]:
        return (adversarial_step if adversarial else autoencoder_step)(real, classes)

    def pace(number: int) -> float:
        if number < settings.autoencoder_steps:
            return rise_and_fall(number, settings.autoencoder_steps)
        return min(1, 2 * (steps - number) / settings.adversarial_steps)

    steps = settings.autoencoder_steps + settings.adversarial_steps
    batches = Batches(data.train, settings.batch_size, compute)
    schedule = Schedule(batches, steps, pace, lambda number: number >= settings.autoencoder_steps)
    state: list[nn.Module | Descent] = [generator, discriminator, posterior, *descents]
    if aid:
        state += [aid.critic, aid.descend]
    curves = train("warm start", step, schedule, state, compute)
    return generator.eval(), discriminator.eval(), curves
