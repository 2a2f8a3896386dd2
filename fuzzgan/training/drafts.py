"""The clean generator's images, from which the edit starts."""

import torch
from torch import Tensor, nn

from fuzzgan.networks.generator import Generator
from fuzzgan.training.hinges import margin
from fuzzgan.training.settings import RefereedSettings


@torch.no_grad()
def draw_clean(
    generator: Generator, referee: nn.Module, classes: Tensor, settings: RefereedSettings
) -> Tensor:
    """For each class, the one of a few drafts that the referee reads best.

    Where classes overlap, as shirts and coats do, many drafts show neither clearly.
    """
    asked = classes.repeat(settings.drafts)
    drafts: Tensor = generator(settings.noise_scale * generator.noise(asked), asked)
    if settings.drafts == 1:
        return drafts
    best = margin(referee(drafts).float(), asked).view(settings.drafts, -1).argmax(0)
    return drafts[best * len(classes) + torch.arange(len(classes), device=best.device)]
