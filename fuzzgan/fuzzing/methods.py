"""The paper's g(z, c, l), for each method, and drawing candidates from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import torch
from torch import Tensor, nn

from fuzzgan.compute import batch_size_for, in_batches
from fuzzgan.data.images import Images, to_float, to_pixels
from fuzzgan.networks.editor import Editor
from fuzzgan.networks.generator import Generator
from fuzzgan.target.model import Target
from fuzzgan.training.aim import Aim
from fuzzgan.training.drafts import draw_clean

METHODS = ("refereed", "paper")


class Seeds:
    """Some `rows` of real images, dealt in shuffled passes, so that each has its turn."""

    def __init__(self, images: Images, rows: Tensor) -> None:
        self.images, self.rows = images, rows
        self.shuffle()

    def shuffle(self) -> None:
        """Start a new pass."""
        self._deck = self._passes()

    def _passes(self) -> Iterator[int]:
        while True:
            yield from self.rows[torch.randperm(len(self.rows))].tolist()

    def deal(self, count: int) -> Tensor:
        return torch.tensor(list(islice(self._deck, count)))


@dataclass(frozen=True)
class Method:
    """`draw` maps starts, neurons and perhaps their cells to images, afresh each time.

    A start is a row of the `seeds`' images, or without seeds a class. A `refereed` method's suites
    keep only what the referee passes, with no near-duplicates.
    """

    target: Target
    draw: Callable[[Tensor, Tensor, Tensor | None], Tensor]
    refereed: bool
    seeds: Seeds | None = None

    def starts(self, count: int) -> Tensor:
        return (
            self.seeds.deal(count) if self.seeds else torch.randint(self.target.classes, (count,))
        )

    @torch.no_grad()
    def drawn(self, starts: Tensor, neurons: Tensor, cells: Tensor | None = None) -> Images:
        """One 8-bit image from each start, aimed at the neuron beside it."""

        def draw(start: Tensor, neuron: Tensor, cell: Tensor | None = None) -> Tensor:
            return to_pixels(self.draw(start, neuron, cell))

        asked = (
            each.to(self.target.device) for each in (starts, neurons, cells) if each is not None
        )
        pixels = in_batches(draw, *asked, size=batch_size_for(self.target.shape))
        return Images(pixels, self.seeds.images.labels[starts] if self.seeds else starts)

    def candidates(self, neurons: Tensor) -> Images:
        return self.drawn(self.starts(len(neurons)), neurons)

    def random_neurons(self, count: int) -> Tensor:
        return torch.randint(self.target.neurons, (count,))


def paper_method(target: Target, generator: Generator) -> Method:
    def draw(classes: Tensor, neurons: Tensor, _: Tensor | None) -> Tensor:
        images: Tensor = generator(generator.noise(classes), classes, neurons)
        return images

    return Method(target, draw, refereed=False)


def refereed_method(generator: Generator, referee: nn.Module, editor: Editor, aim: Aim) -> Method:
    def draw(classes: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        clean = draw_clean(generator, referee, classes, aim.settings)
        return aim.edit(editor, clean, classes, neurons, cells)

    return Method(aim.target, draw, refereed=True)


def seeded_method(seeds: Seeds, editor: Editor, aim: Aim) -> Method:
    """The same edit, of real images."""

    def draw(rows: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        real = seeds.images[rows.cpu()]
        images, classes = to_float(real.pixels, rows.device), real.labels.to(rows.device)
        return aim.edit(editor, images, classes, neurons, cells)

    return Method(aim.target, draw, refereed=True, seeds=seeds)


def unaimed(method: Method) -> Method:
    """The control for aiming: the same generator, told a random neuron whatever is asked."""

    def draw(starts: Tensor, neurons: Tensor, _: Tensor | None) -> Tensor:
        return method.draw(starts, torch.randint_like(neurons, method.target.neurons), None)

    return replace(method, draw=draw)
