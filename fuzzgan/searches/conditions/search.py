"""A fair sample of every condition first, then the queries likeliest to break a photo."""

import itertools
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import batched, product
from math import ceil, gcd, inf
from operator import itemgetter
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from fuzzgan.core.compute import scoring_batch
from fuzzgan.core.settings import Count, CountOrZero, Positive, Section, Share, Weight
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.data.images import to_float
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.searches.conditions.learner import Array, Learner, LearnerSettings
from fuzzgan.searches.conditions.queries import BATCH, Change, Queries, Query
from fuzzgan.searches.conditions.shrinking import shrink
from fuzzgan.searches.search import Search, Seeds

# Photos are searched this many at a time, so that time is linear in them and memory is flat.
BLOCK = 500
# Of the time that is left, where that is bounded.
SAMPLE_TIME = 0.4
# Each doubt halves a photo's promise.
DOUBT_COST = 0.7
GOLDEN_SECTION = 0.381966


class SearchSettings(Section):
    queries_per_photo: Positive
    sample_per_photo: Weight
    max_sample: Count
    min_photos: Count
    closer_moves: Count
    closer_share: Annotated[Share, Field(lt=1)]
    minutes: Positive | None
    shrink: bool
    halvings: CountOrZero
    tries_after_doubt: CountOrZero
    sure_weight: Weight
    coverage_weight: Weight
    learner: LearnerSettings


def spread_order(values: Array, random: np.random.Generator) -> Array:
    """An order of which any stretch is spread evenly over `values`, and is as likely to hold any.

    Photos that were nearly wrong fail far more often, so a rate is surer with their due share.
    """
    size = len(values)
    step = next(n for n in itertools.count(round(size * GOLDEN_SECTION)) if gcd(n, size) == 1)
    return np.argsort(values)[(random.integers(size) + step * np.arange(size)) % size]


class ConditionSearch(Search):
    """It proposes only what has failed, shrunk, and for one photo at a time.

    `can_judge` says for which of some photos a fault could be confirmed. `sample` has a row of
    photo, move, level and failure for each query of the fair sample. `promise` is each photo's
    chance that the oracle passes a fault of it.
    """

    name = "conditions"
    seeds: Seeds

    def __init__(
        self,
        queries: Queries,
        seeds: Seeds,
        criterion: Criterion,
        can_judge: Callable[[Tensor], Tensor],
        settings: SearchSettings,
        seed: int,
        max_queries: int,
        promise: Tensor | None = None,
    ) -> None:
        super().__init__(queries.target, seeds)
        self.queries, self.settings, self._can_judge = queries, settings, can_judge
        names = [move.condition.name for move in queries.moves]
        self._learner = Learner([names.index(name) for name in names], settings.learner, seed)
        self._criterion, self._random = criterion, np.random.default_rng(seed)
        self._deadline = time.monotonic() + 60 * (settings.minutes or inf)
        self._max_queries, self._promise = max_queries, promise
        self._generosity = max(1, settings.min_photos / max(len(seeds.rows), 1))
        self.changes: dict[int, Change] = {}
        self.confidence: dict[int, float] = {}
        self.sample: list[tuple[int, int, float, bool]] = []
        self.unjudged: list[int] = []
        self._failed: dict[int, Change] = {}
        self._doubts = Counter[int]()
        self._ready = deque[int]()
        self._rounds = (None for rows in seeds.rows.split(BLOCK) for _ in self._search(rows))

    @property
    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def budget(self) -> int:
        """Of queries, at most. The last faults are shrunk beyond it."""
        each = self.settings.sample_per_photo + self.settings.queries_per_photo
        return min(self._max_queries, round(each * self._generosity * len(self.seeds.rows)))

    @property
    def _is_over(self) -> bool:
        return self.is_late or self.queries.count >= self._max_queries

    @property
    def doubted(self) -> set[int]:
        return set(self._doubts)

    def prepare(self) -> None:
        """The first pass over the originals, which `starts` would otherwise make."""
        next(self._rounds, None)

    def starts(self, count: int) -> Tensor:
        """None are left once the queries or the time have run out."""
        while not self._ready and next(self._rounds, "ended") is None:
            pass
        return torch.tensor(
            [self._ready.popleft() for _ in range(min(count, len(self._ready)))]
        ).long()

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        return to_float(self.queries.pixels([(row, self.changes[row]) for row in starts.tolist()]))

    def learn(self, starts: Tensor, found: Tensor) -> None:
        for row in starts[~found].tolist():
            self._doubts[row] += 1
            self._learner.avoid(self._place[row], max(self.changes[row], key=itemgetter(1))[0])
            self._open[self._place[row]] = self._doubts[row] <= self.settings.tries_after_doubt

    def _begin(self, rows: Tensor) -> None:
        """One pass over the originals gives their rivals, and the neurons that they reach."""
        images, criterion = self.seeds.images, self._criterion
        scores, self._neurons = [], []
        for part in rows.split(scoring_batch(self.target.shape)):
            (seen,) = self.queries.quick.watch(images.pixels[part], [criterion.signed])
            scores.append(seen.logits.cpu())
            self._neurons.append(criterion.read(seen))
        logits, labels = torch.cat(scores), images.labels[rows, None]
        count = min(self.settings.learner.rivals, self.target.classes - 1)
        others = logits.scatter(1, labels, -torch.inf).topk(count)
        self._rivals, leads = others.indices.numpy(), logits.gather(1, labels) - others.values
        self._sure = self.target.probabilities(logits).gather(1, labels)[:, 0].numpy()
        self._rows, self._open = rows.tolist(), np.ones(len(rows), bool)
        self._place = {row: place for place, row in enumerate(self._rows)}
        self.confidence |= dict(zip(self._rows, self._sure.tolist(), strict=True))
        self._learner.start(
            leads.double().numpy(), labels.numpy() * self.target.classes + self._rivals
        )
        self._weigh()

    def _weigh(self) -> None:
        """A photo is worth more if the model is sure of it, or it reaches uncovered neurons."""
        novelty = np.concatenate([self._criterion.novelty(rows) for rows in self._neurons])
        gain = self.settings.coverage_weight * novelty / novelty.max(initial=1)
        self._log_worth = np.log1p(self.settings.sure_weight * self._sure**4 + gain)
        if self._promise is not None:
            self._log_worth += self._promise[self._rows].log().numpy()
            self._log_worth -= [self._doubts[row] * DOUBT_COST for row in self._rows]

    def _fails(self, asked: list[Query]) -> list[bool]:
        verdicts: list[bool] = []
        for batch in batched(asked, BATCH):
            places = np.array([self._place[row] for row, _ in batch])
            failed, leads = self.queries.ask(batch, self._rivals[places])
            strengths = np.zeros((len(batch), len(self.queries.moves)))
            for strength, (_, change) in zip(strengths, batch, strict=True):
                for move, level in change:
                    strength[move] = level / LEVELS
            self._learner.observe(places, strengths, leads)
            verdicts += failed.tolist()
        return verdicts

    def _try(self, asked: list[Query]) -> list[bool]:
        for (row, change), failed in zip(asked, verdicts := self._fails(asked), strict=True):
            if failed and self._open[self._place[row]]:
                self._open[self._place[row]], self._failed[row] = False, change
        return verdicts

    def _hand_over(self) -> None:
        """What has failed is shrunk, unless the oracle could not speak for it."""
        rows = torch.tensor(list(self._failed), dtype=torch.long)
        judged = self._can_judge(rows)
        self.unjudged += rows[~judged].tolist()
        faults, self._failed = {row: self._failed[row] for row in rows[judged].tolist()}, {}
        self.changes |= (
            shrink(faults, self._fails, self.settings.halvings) if self.settings.shrink else faults
        )
        self._ready += faults

    def _fair_sample(self) -> Iterator[Query]:
        """Every move gets a few random photos, and then those that cost most lead get more.

        Moves take turns, so a sample that is cut short is still fair.
        """
        settings, moves, size = self.settings, len(self.queries.moves), len(self._rows)
        # Every other photo is also tried at half the bound.
        photos, most = (
            settings.sample_per_photo * self._generosity * size / 1.5,
            settings.max_sample / len(self.seeds.rows),
        )
        most = min(size, ceil(most * size))
        first = min(most, ceil(photos * (1 - settings.closer_share) / moves))
        closer = min(moves, settings.closer_moves)
        last = min(most, first + int(max(photos - first * moves, 0) / closer))
        order = spread_order(self._sure, self._random)

        def turns(start: int, end: int, chosen: Sequence[int]) -> Iterator[Query]:
            for turn, move in product(range(start, end), chosen):
                for level in (LEVELS,) if turn % 2 else (LEVELS // 2, LEVELS):
                    yield self._rows[order[(turn + move * first) % size]], ((move, level),)

        yield from turns(0, first, range(moves))
        yield from turns(first, last, self._learner.costliest()[:closer])

    def _search(self, rows: Tensor) -> Iterator[None]:
        """It pauses whenever faults are ready for the oracle."""
        if self._is_over or not len(rows):
            return
        self._begin(rows)
        yield
        now = time.monotonic()
        until, sampled = now + SAMPLE_TIME * (self._deadline - now), 0
        limit = self.queries.count + self.settings.queries_per_photo * self._generosity * len(rows)
        for batch in batched(self._fair_sample(), BATCH):
            if time.monotonic() >= until or self._is_over:
                break
            for (row, ((move, level),)), failed in zip(batch, self._try(list(batch)), strict=True):
                self.sample.append((row, move, level, failed))
            sampled += len(batch)
            if len(self._failed) >= BATCH // 2:
                self._hand_over()
                yield
        while self.queries.count < limit + sampled and not self._is_over:
            worth = np.where(self._open, self._learner.log_chances + self._log_worth, -inf)
            # Not all that are open, or the hopeless would get as many queries as the rest.
            size = min(BATCH, max(4, int(self._open.sum()) // 4))
            best = [place for place in np.argsort(-worth)[:size] if worth[place] > -inf]
            if not best and not self._failed:
                break
            self._try(
                [
                    (self._rows[p], tuple((move, LEVELS) for move in self._learner.best(p)))
                    for p in best
                ]
            )
            if len(self._failed) >= BATCH // 2 or not best:
                self._hand_over()
                yield
                self._weigh()
        self._hand_over()
        yield
