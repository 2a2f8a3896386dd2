"""The search by conditions against a script's loop, with the same photos, changes and oracle."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, compress
from math import inf
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.speed.subjects import job_of
from benchmarks.speed.timing import shown, times
from fuzzgan.core.shares import share
from fuzzgan.data.images import Images
from fuzzgan.domains.conditions import LEVELS, Move
from fuzzgan.find import find
from fuzzgan.networks.backbone import pretrained_file
from fuzzgan.oracle.originals import OracleSettings
from fuzzgan.oracle.readers import Head, Stock
from fuzzgan.report.markdown import percent_of
from fuzzgan.scoring.diagnosis import SURE
from fuzzgan.searches.conditions.queries import BATCH, Change
from fuzzgan.steps.conditions_oracle import TheOracle, ThePool
from fuzzgan.steps.conditions_search import Breaker, TheBreaker
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Job, Setting, need_in
from fuzzgan.steps.judges import Calibration
from fuzzgan.steps.machine import Machine
from fuzzgan.suites.saving import Findings

HEADER = ("Search", "Time to break the goal", "Queries", "Broken in the end", "Of the sure ones")
GOAL, TRIES = 100, 12
# Every entrant's, where they differ from the defaults.
BOUNDS = {"conditions.bounds": {"resolution": None, "exposure": 1, "shake": 5}}
AS_A_RACE = {"conditions.sample_per_photo": 0, "conditions.shrink": False}
THIRD_MODELS_EXAMPLES = 600


@dataclass
class Tally:
    """`lap` is the seconds and queries at which `goal` photos were broken."""

    goal: int
    started: float = field(default_factory=time.perf_counter)
    broken: set[int] = field(default_factory=set)
    lap: tuple[float, int] | None = None
    spent: tuple[float, int] = (0, 0)

    def add(self, rows: list[int], queries: int) -> None:
        self.broken |= {*rows}
        self.spent = time.perf_counter() - self.started, queries
        if not self.lap and len(self.broken) >= self.goal:
            self.lap = self.spent


def random_change(moves: Sequence[Move], random: Random, at_bounds: bool = False) -> Change:
    ends = defaultdict(list)
    for number, move in enumerate(moves):
        ends[move.condition.name].append(number)
    chosen = sorted(map(random.choice, random.sample([*ends.values()], min(3, len(ends)))))
    return tuple((move, LEVELS * (1 if at_bounds else random.uniform(0.01, 1))) for move in chosen)


def script(breaker: Breaker, order: list[int], goal: int, tries: float, smart: bool) -> Tally:
    """Passes over the unbroken photos, each under three random conditions.

    A `smart` one sets them at their bounds. It goes on to the goal if `tries` is infinite.
    """
    queries, oracle, random = breaker.search()[0].queries, breaker.oracle, Random(breaker.seed)
    tally, mute = Tally(goal), set[int]()
    for _ in range(int(min(tries, 5 * TRIES))):
        for batch in batched([row for row in order if row not in tally.broken | mute], BATCH):
            if tally.lap and tries == inf:
                return tally
            asked = [(row, random_change(queries.moves, random, smart)) for row in batch]
            failed, _ = queries.ask(asked, np.zeros((len(asked), 0), int))
            if errors := list(compress(asked, failed)):
                rows = torch.tensor([row for row, _ in errors])
                mute |= {*rows[~oracle.can_judge(rows)].tolist()}
                images = Images(queries.pixels(errors), queries.images.labels[rows])
                tally.add(rows[oracle.screen(images, rows).passed].tolist(), queries.count)
    return tally


def ours(breaker: Breaker, goal: int | None) -> tuple[Tally, Findings, dict[int, float]]:
    search, tracker = breaker.search()
    tracker.settings = tracker.settings.of_size(goal or tracker.settings.max_tests, sys.maxsize)
    search.prepare()
    tally = Tally(goal or 0)
    found = find(search, breaker.oracle, tracker, progress=False)
    tally.add(found.starts.tolist(), search.queries.count)
    return tally, found, search.confidence


def third_opinion(job: Job, tests: Images, rows: Tensor) -> Tensor:
    """Whether a model that took no part reads each test, of those whose original it reads."""
    settings, used = Setting("oracle", OracleSettings).value(job), job.get(Calibration)
    chosen = settings.spare if used.get("section") == "stock" else settings.stock
    stock = Stock(chosen, pretrained_file(chosen.weights, Path()), job.get(Machine))
    data, pool = job.get(Data), job.get(ThePool).images
    is_stock = used["kind"] == "stock"
    if is_stock:
        before, after = (stock.outputs(x, False) for x in (pool.pixels[rows], tests.pixels))
    else:
        others = (
            data.train[:THIRD_MODELS_EXAMPLES] or pool[~torch.isin(torch.arange(len(pool)), rows)]
        )
        features = stock.outputs(others.pixels, True)
        head = Head(features, others.labels, torch.full([len(others)], -1), len(data.classes))
        before, after = (
            head.probabilities(stock.outputs(x, True), rows)
            for x in (pool.pixels[rows], tests.pixels)
        )
    return (after.argmax(1) == tests.labels)[before.argmax(1) == tests.labels]


def races(run: Path, goal: int = GOAL) -> tuple[list[list[str]], str]:
    """The table's rows, and a sentence on the third model."""
    job = job_of(run)

    def breaker(changes: dict[str, Any]) -> Any:
        """With an oracle that has read nothing for another entrant."""
        job.loaded.pop(need_in(TheOracle), None)
        return replace(job, changes=BOUNDS | changes).get(TheBreaker)

    whole, found, confidence = ours(breaker({}), None)
    first = ours(breaker(AS_A_RACE), goal)[0]
    shuffled, least_sure = list(confidence), sorted(confidence, key=confidence.__getitem__)
    plain = script(breaker({}), shuffled, goal, TRIES, smart=False)
    longer = plain if plain.lap else script(breaker({}), shuffled, goal, inf, smart=False)
    smart = script(breaker({}), least_sure, goal, inf, smart=True)
    sure = {row for row, value in confidence.items() if value > SURE}

    def row(name: str, timed: Tally, ended: Tally | None) -> list[str]:
        lap = [f"not in {shown(timed.spent[0])}", f"{timed.spent[1]:,}"]
        if timed.lap and first.lap:
            lap = [
                f"{shown(timed.lap[0])} ({times(timed.lap[0] / first.lap[0])})",
                f"{timed.lap[1]:,}",
            ]
        if ended is None:
            return [name, *lap, "not run", "not run"]
        counts = (ended.broken, confidence), (ended.broken & sure, sure)
        return [name, *lap, *(f"{len(part)} of {len(every)}" for part, every in counts)]

    rows = [row("Ours", first, whole), row("Random", longer, plain), row("Made smart", smart, None)]
    read = third_opinion(job, found.tests, found.starts)
    return rows, f"A third model reads the label in {percent_of(share(read), len(read))} tests."
