"""A generator's candidates after some of its epochs, to be scored once training is over."""

from collections.abc import Callable
from math import ceil
from typing import Any

from torch import Tensor

from fuzzgan.core.compute import Compute
from fuzzgan.data.images import Images
from fuzzgan.searches.gan.generator import Generator


def spaced_epochs(epochs: int, count: int) -> set[int]:
    """The first, and `count` that are evenly spaced up to the last."""
    return {1, *(ceil(epochs * part / count) for part in range(1, count + 1))}


class Snapshots:
    """It is part of a training's state, so a resumed run still has the earlier ones."""

    def __init__(self, epochs: set[int], draw: Callable[[Generator], Images]) -> None:
        self._epochs, self._draw, self._done = epochs, draw, 0
        self.taken: dict[int, Images] = {}

    def after_epoch(self, generator: Generator, compute: Compute) -> dict[str, Tensor]:
        """Each is drawn from the same noise, classes and neurons. It adds no curve."""
        self._done += 1
        if self._done in self._epochs and compute.writes:
            with compute.stream("snapshots").seeded():
                self.taken[self._done] = self._draw(generator.eval())
            generator.train()
        return {}

    def state_dict(self) -> dict[str, Any]:
        return {"done": self._done, "taken": {k: vars(v) for k, v in self.taken.items()}}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._done = state["done"]
        self.taken = {epoch: Images(**parts) for epoch, parts in state["taken"].items()}
