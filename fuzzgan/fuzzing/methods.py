"""The paper's g(z, c, l), for each method, and drawing candidates from it."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from fuzzgan.compute import in_batches
from fuzzgan.data.images import Images, to_pixels
from fuzzgan.networks.editor import Editor
from fuzzgan.networks.generator import Generator
from fuzzgan.target.model import Target
from fuzzgan.training.aim import Aim

METHODS = ("refereed", "paper")


@dataclass(frozen=True)
class Method:
    """`draw` maps classes and neurons to images, with fresh noise each time.

    A `refereed` method's suites keep only what the referee passes, with no near-duplicates.
    """

    target: Target
    draw: Callable[[Tensor, Tensor], Tensor]
    refereed: bool

    @torch.no_grad()
    def candidates(self, neurons: Tensor) -> Images:
        """One 8-bit image aimed at each of `neurons`, each of a random class."""
        device = self.target.device
        classes = torch.randint_like(neurons, self.target.classes)
        pixels = in_batches(
            lambda c, n: to_pixels(self.draw(c.to(device), n.to(device))), classes, neurons
        )
        return Images(pixels, classes)

    def random_neurons(self, count: int) -> Tensor:
        return torch.randint(self.target.neurons, (count,))


def paper_method(target: Target, generator: Generator) -> Method:
    def draw(classes: Tensor, neurons: Tensor) -> Tensor:
        images: Tensor = generator(generator.noise(classes), classes, neurons)
        return images

    return Method(target, draw, refereed=False)


def refereed_method(generator: Generator, editor: Editor, aim: Aim) -> Method:
    def draw(classes: Tensor, neurons: Tensor) -> Tensor:
        clean = generator(aim.settings.noise_scale * generator.noise(classes), classes)
        images: Tensor = editor(clean, classes, neurons, aim)
        return images

    return Method(aim.target, draw, refereed=True)


def unaimed(method: Method) -> Method:
    """The control for aiming: the same generator, told a random neuron whatever is asked."""

    def draw(classes: Tensor, neurons: Tensor) -> Tensor:
        return method.draw(classes, torch.randint_like(neurons, method.target.neurons))

    return Method(method.target, draw, method.refereed)
