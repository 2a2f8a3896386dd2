"""The trained edit as a search: of the clean generator's images, or of real ones."""

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.classifier import Classifier, leads
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.refereed.aim import Aim
from fuzzgan.searches.refereed.settings import RefereedSettings
from fuzzgan.searches.search import Search, Seeds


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
    best = leads(referee(drafts).float(), asked).view(settings.drafts, -1).argmax(0)
    return drafts[best * len(classes) + torch.arange(len(classes), device=best.device)]


class EditOfGenerated(Search):
    name = "refereed"

    def __init__(
        self,
        target: Classifier,
        editor: nn.Module,
        aim: Aim,
        generator: Generator,
        referee: nn.Module,
    ) -> None:
        super().__init__(target)
        self.editor, self.aim, self.generator, self.referee = editor, aim, generator, referee

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        clean = draw_clean(self.generator, self.referee, starts, self.aim.settings)
        return self.aim.edit(self.editor, clean, starts, neurons, cells)


class EditOfReal(Search):
    name = "refereed"
    seeds: Seeds

    def __init__(self, target: Classifier, editor: nn.Module, aim: Aim, seeds: Seeds) -> None:
        super().__init__(target, seeds)
        self.editor, self.aim = editor, aim

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        return self.aim.edit(self.editor, *self.seeds.on(starts), neurons, cells)
