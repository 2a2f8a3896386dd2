"""Asking the classifier about changed photos, quickly, and never twice over a restart."""

import hashlib
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier, clear_errors, leads
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import writing
from fuzzgan.data.images import Images, from_picture, to_picture
from fuzzgan.domains.conditions import Move, apply_cause
from fuzzgan.searches.conditions.learner import Array

# Each move's place in the list of moves, and its level. They are in that order.
Change = tuple[tuple[int, float], ...]
Query = tuple[int, Change]
# Larger batches are no faster on a CPU, and the search learns less between them.
BATCH = 16


class Journal:
    """Answers by their question, a line each. A search that starts again reads them back."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._answers = path, {}
        for line in path.read_bytes().splitlines() if path and path.exists() else ():
            with suppress(ValueError):  # A kill may have cut it short.
                question, answer = json.loads(line)
                self._answers[question] = answer

    def answer(self, question: object, work: Callable[[], Array]) -> Array:
        key = hashlib.sha256(ascii(question).encode()).hexdigest()[:24]
        if key in self._answers:
            return np.array(self._answers.pop(key))
        answer = work().astype(float)
        if self._path:
            with writing(self._path):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("a") as file:
                    file.write(f"\n{json.dumps([key, answer.tolist()])}")
        return answer


class Queries:
    """`quick` is the `target` in a lower precision, or itself. Close calls go to the target."""

    def __init__(
        self,
        target: Classifier,
        quick: Classifier,
        images: Images,
        moves: Sequence[Move],
        journal: Path | None = None,
        threads: int = 1,
    ) -> None:
        self.target, self.quick, self.images, self.moves = target, quick, images, moves
        self.journal, self.count = Journal(journal), 0
        self._threads = ThreadPoolExecutor(threads)
        self.on_answers: Callable[[int], object] = lambda _: None

    @cached_property
    def _doubt(self) -> float:
        if self.quick is self.target:
            return 0
        ours, theirs = (each.scores(self.images.pixels[:8]) for each in (self.quick, self.target))
        return 2 * (ours - theirs).gather(1, theirs.topk(2).indices).abs().max().item()

    def cause(self, change: Change) -> str:
        return "; ".join(self.moves[move].text(level) for move, level in change)

    def _changed(self, query: Query) -> Tensor:
        if not query[1]:
            return self.images.pixels[query[0]]
        conditions = [self.moves[move].condition for move, _ in query[1]]
        picture = to_picture(self.images.pixels[query[0]])
        return from_picture(apply_cause(picture, self.cause(query[1]), conditions))

    def pixels(self, queries: Sequence[Query]) -> Tensor:
        return torch.stack(list(self._threads.map(self._changed, queries)))

    def ask(self, queries: Sequence[Query], rivals: Array) -> tuple[Array, Array]:
        """Which are errors, and each label's lead over its `rivals` (n, any)."""

        def work() -> Array:
            pixels, labels = self.pixels(queries), self.images.labels[[row for row, _ in queries]]
            scores = self.quick.scores(pixels)
            if (close := ~(leads(scores, labels).abs() >= self._doubt)).any():
                scores[close] = self.target.scores(pixels[close])
            if not scores.isfinite().all():
                raise FuzzGANError("The model's outputs are NaN or infinite for a changed image.")
            ahead = scores.gather(1, labels[:, None]) - scores.gather(1, torch.from_numpy(rivals))
            return torch.cat([clear_errors(scores, labels)[:, None], ahead], 1).numpy()

        answer = self.journal.answer((queries, rivals.tolist()), work)
        self.count += len(queries)
        self.on_answers(len(queries))
        return answer[:, 0] > 0, answer[:, 1:]
