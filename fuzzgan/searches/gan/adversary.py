"""What the warm start and both methods share in playing against the discriminator."""

from collections.abc import Sequence

import torch
from torch import Tensor

from fuzzgan.core.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.networks.weights import build
from fuzzgan.searches.gan.discriminator import Discriminator
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.gan.settings import GanSettings


def build_gan(
    data: Dataset, gan: GanSettings, compute: Compute, layer_sizes: Sequence[int] = ()
) -> tuple[Generator, Discriminator]:
    subject = {"shape": data.shape, "classes": len(data.classes), "architecture": gan.architecture}
    generator = build(
        Generator,
        compute,
        **subject,
        noise_size=gan.noise_size,
        width=gan.generator_width,
        layer_sizes=layer_sizes,
    )
    discriminator = build(
        Discriminator, compute, **subject, width=gan.discriminator_width, dropout=gan.dropout
    )
    return generator, discriminator


def discriminate(
    discriminator: Discriminator, real: Tensor, generated: Tensor, classes: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """In one pass: "real" logits of both batches, then class logits of both."""
    both = torch.cat([real, generated.detach()])
    realness, class_logits = discriminator(both, None if classes is None else classes.repeat(2))
    count = len(real)
    return realness[:count], realness[count:], class_logits[:count], class_logits[count:]
