"""The fair sample of a comparison: two models read the same changed photos."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched, islice, product

import numpy as np
import torch
from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier, leads
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.searches.conditions.learner import Array
from fuzzgan.searches.conditions.queries import BATCH, Queries

# In place of a move.
UNCHANGED = -1
# A photo and a move.
Draw = tuple[int, int]


def draws(photos: Sequence[int], moves: int, count: int, seed: int) -> list[Draw]:
    """In rounds, in which each photo takes a move that is new to it. Any first part is fair."""
    random = np.random.default_rng(seed)
    order, turns = random.permutation(photos).tolist(), random.permutation(moves).tolist()
    every = product(turns, enumerate(order))
    return [(photo, (turn + place) % moves) for turn, (place, photo) in islice(every, count)]


def read_by_both(
    queries: Queries, models: Sequence[Classifier], asked: Sequence[Draw]
) -> Iterator[Array]:
    """In batches. A row has the photo, the move, each model's answer and each one's lead."""

    def work(batch: Sequence[Draw]) -> Array:
        rows = [photo for photo, _ in batch]
        pixels = queries.pixels([(p, () if m == UNCHANGED else ((m, LEVELS),)) for p, m in batch])
        scores: list[Tensor] = [model.scores(pixels) for model in models]
        if not all(each.isfinite().all() for each in scores):
            raise FuzzGANError("A model's outputs are NaN or infinite for some image.")
        labels = queries.images.labels[rows]
        columns = [*(s.argmax(1) for s in scores), *(leads(s, labels) for s in scores)]
        return np.hstack([batch, torch.stack(columns, 1).numpy()])

    for batch in batched(asked, BATCH):
        yield queries.journal.answer(batch, partial(work, batch))
