"""What every search offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import torch
from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.compute import batch_size_for, in_batches
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Images, to_pixels
from fuzzgan.oracle.judge import Judge


class Seeds:
    """Real images, or some `rows` of them, dealt in shuffled passes, so that each has its turn."""

    def __init__(
        self, images: Images, rows: Tensor | None = None, names: list[str] | None = None
    ) -> None:
        self.images, self.names = images, names
        self.rows = torch.arange(len(images)) if rows is None else rows
        self.shuffle()

    def shuffle(self) -> None:
        """Start a new pass."""
        self._deck = self._passes()

    def _passes(self) -> Iterator[int]:
        while True:
            yield from self.rows[torch.randperm(len(self.rows))].tolist()

    def on(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Float images and labels, on the device of `rows`."""
        return self.images[rows.cpu()].on(rows.device)

    def deal(self, count: int) -> Tensor:
        return torch.tensor(list(islice(self._deck, count)))


def usable_seeds(
    images: Images, target: Classifier, referee: Judge, names: list[str] | None = None
) -> Seeds:
    """An image that the target already gets wrong is no find of ours, however it is edited."""
    usable = (target.predict(images.pixels) == images.labels) & referee.passes(images)
    if not usable.any():
        raise FuzzGANError(
            f"None of {len(images):,} held-out images is both right by the model and passed by "
            "the referee, so there is nothing to edit. Use a larger --budget or more images."
        )
    return Seeds(images, usable.nonzero()[:, 0], names)


class Search(ABC):
    """It proposes images that `target` may get wrong, each from a start and aimed at a neuron.

    A start is a row of the `seeds`' images, or without seeds a class.
    """

    name: ClassVar[str]

    def __init__(self, target: Classifier, seeds: Seeds | None = None) -> None:
        self.target, self.seeds = target, seeds

    @abstractmethod
    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        """One batch of images in [0, 1], afresh each time. It may ignore neurons and cells."""

    def starts(self, count: int) -> Tensor:
        """A search may give fewer, and none when it has no more to propose."""
        if self.seeds:
            return self.seeds.deal(count)
        return torch.randint(self.target.classes, (count,))

    @torch.no_grad()
    def propose(self, starts: Tensor, neurons: Tensor, cells: Tensor | None = None) -> Images:
        """One 8-bit image from each start, with the class that it should show."""

        def draw(start: Tensor, neuron: Tensor, cell: Tensor | None = None) -> Tensor:
            return to_pixels(self.draw(start, neuron, cell))

        asked = (
            each.to(self.target.device) for each in (starts, neurons, cells) if each is not None
        )
        pixels = in_batches(draw, *asked, size=batch_size_for(self.target.shape))
        return Images(pixels, self.seeds.images.labels[starts] if self.seeds else starts)

    def learn(self, starts: Tensor, found: Tensor) -> None:  # noqa: B027
        """It is told which of its last proposals were finds."""

    def aimed_at(self, neurons: Tensor) -> Images:
        return self.propose(self.starts(len(neurons)), neurons)

    def candidates(self, count: int) -> Images:
        """Unfiltered, and aimed at random neurons."""
        return self.aimed_at(torch.randint(self.target.neurons, (count,)))


class Unaimed(Search):
    """The control for aiming: another search, told a random neuron whatever is asked."""

    def __init__(self, search: Search) -> None:
        super().__init__(search.target, search.seeds)
        self.search = search

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        return self.search.draw(starts, torch.randint_like(neurons, self.target.neurons), None)
