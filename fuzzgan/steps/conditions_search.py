"""Search the held-out photos by named conditions, and save what broke them."""

import shutil
import sys
import uuid
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import torch
from tqdm import tqdm

from fuzzgan.checking.conditions import ConditionSettings, moves_for
from fuzzgan.core.compute import scoring_batch
from fuzzgan.core.errors import warn
from fuzzgan.core.files import write_json
from fuzzgan.coverage.ranges import Ranges, measure_ranges
from fuzzgan.coverage.registry import CRITERIA, CoverageSettings, make_criterion
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.domains.conditions import LEVELS, Move
from fuzzgan.find import Interrupted, find
from fuzzgan.searches.conditions.queries import Queries
from fuzzgan.searches.conditions.search import ConditionSearch
from fuzzgan.searches.search import Seeds
from fuzzgan.steps.conditions_oracle import TheOracle, ThePool
from fuzzgan.steps.found import is_unfinished, origins
from fuzzgan.steps.inputs import About, Data, Inspected
from fuzzgan.steps.job import Load, Out, Seed
from fuzzgan.steps.judges import Calibration
from fuzzgan.steps.machine import Machine, Resuming
from fuzzgan.steps.models import Target, UsersCode
from fuzzgan.suites.saving import Findings, save_suite
from fuzzgan.suites.suite import RANGES, load_suite

UNJUDGED = (
    "The tests are unjudged, because {}. Only the conditions' bounds keep their class, "
    "so look at them."
)


def _moves(conditions: ConditionSettings, inspected: Inspected, code: UsersCode) -> list[Move]:
    files = [name.rpartition(":")[0] for name in conditions.own if ".py:" in name]
    roots = (r for r in code.later_roots if all((r / file).exists() for file in files))
    objects = code.given.get("conditions", ())
    return moves_for(inspected["recipe"], conditions, next(roots, Path()), objects)


Moves = Annotated[list[Move], Load(_moves, fresh=True)]


@dataclass(frozen=True)
class Breaker:
    conditions: ConditionSettings
    coverage: CoverageSettings
    fuzz: FuzzSettings
    moves: Moves
    seed: Seed
    about: About
    judge: Calibration
    data: Data
    pool: ThePool
    target: Target
    oracle: TheOracle
    machine: Machine

    @cached_property
    def ranges(self) -> Ranges | None:
        if not CRITERIA[self.coverage.criterion].needs_ranges:
            return None
        real = (self.data.train or self.pool.images).pixels[: self.coverage.range_images]
        return measure_ranges(self.target.stream(real, signed=True))

    def search(self, journal: Path | None = None) -> tuple[ConditionSearch, Tracker]:
        pool, coverage, target = self.pool, self.coverage, self.target
        seeds = Seeds(pool.images, pool.right.nonzero()[:, 0], pool.names)
        criterion = make_criterion(coverage.criterion, target.layer_sizes, coverage, self.ranges)
        # A user's own function may not be safe in threads.
        threads = 1 if self.conditions.own else torch.get_num_threads()
        quick, judged = target.for_steering(self.machine), self.oracle.can_judge
        queries = Queries(target, quick, pool.images, self.moves, journal, threads)
        search = ConditionSearch(
            queries, seeds, criterion, judged, self.conditions, self.seed, self.fuzz.max_attempts
        )
        # The search counts its own attempts, and full coverage is no reason to leave photos out.
        limits = self.fuzz.of_size(self.fuzz.max_tests, sys.maxsize).model_copy(
            update={"patience": None, "batch_size": scoring_batch(target.shape)}
        )
        return search, Tracker(criterion, limits, coverage.keep == "gains", aims=False)

    def run(self, search: ConditionSearch, tracker: Tracker) -> Findings:
        """Ctrl-C ends it, with what was found."""
        with tqdm(None, "search", search.budget, unit=" queries", mininterval=1) as bar:

            def show(answers: int) -> None:
                bar.set_postfix_str(f"{tracker.tests:,} photos broken", refresh=False)
                bar.update(min(answers, search.budget - bar.n))

            search.queries.on_answers = show
            try:
                return find(search, self.oracle, tracker, progress=False)
            except Interrupted as interruption:
                return interruption.found
            finally:
                show(0)

    def save(self, folder: Path, search: ConditionSearch, found: Findings) -> None:
        stopped = "minutes" if found.stopped == "attempts" and search.is_late else found.stopped
        about = {
            "method": search.name,
            "start": "real",
            "usable_seeds": len(search.seeds.rows),
            **origins(self.seed, self.coverage, self.about, self.target),
            "oracle": self.judge["kind"],
            "problems": [],
        }
        if self.judge["kind"] == "none":
            about["problems"] = warn([UNJUDGED.format(self.judge["why"])])
        causes = [search.queries.cause(search.changes[row]) for row in found.starts.tolist()]
        found = replace(found, attempts=search.queries.count, stopped=stopped)
        names, classes = self.pool.names, self.data.classes
        save_suite(folder, found, self.target, classes, about, names, self.ranges, causes)


TheBreaker = Annotated[Breaker, Load(Breaker, fresh=True)]


def _facts(search: ConditionSearch, found: Findings) -> dict[str, Any]:
    """What the report needs beside the suite."""
    rows, unjudged = found.starts.tolist(), set(search.unjudged)
    return {
        "moves": [
            {"name": m.condition.name, "title": m.title, "unit": m.condition.unit}
            | {
                "neutral": m.condition.neutral,
                "strengths": [m.strength(n) for n in range(LEVELS + 1)],
            }
            for m in search.queries.moves
        ],
        "searched": list(search.confidence),
        "confidence": [round(value, 4) for value in search.confidence.values()],
        "sample": search.sample,
        "broken": rows,
        "changes": [search.changes[row] for row in rows],
        "unjudged": sorted(unjudged),
        "doubted": sorted(search.doubted - unjudged - set(rows)),
    }


def break_photos(
    breaker: TheBreaker,
    compute: Resuming,
    suite: Annotated[Path, Out("", under="suite")],
    out: Annotated[Path, Out("results/conditions.json")],
) -> None:
    """Ctrl-C leaves a suite of what was found. The same step then goes on, and replaces it."""
    search, tracker = breaker.search(compute.checkpoint)
    found = breaker.run(search, tracker)
    write_json(out, _facts(search, found))
    if is_unfinished(suite):
        _set_aside(suite)
    breaker.save(suite, search, found)
    if found.stopped == "interrupted":
        raise Interrupted(found)


def _set_aside(suite: Path) -> None:
    """It is removed, unless the user has put a file of their own in it."""
    ours = {*load_suite(suite).files, "manifest.csv", "summary.json", RANGES}
    files = {path.relative_to(suite).as_posix() for path in suite.rglob("*") if path.is_file()}
    aside = suite.rename(suite.with_name(f"suite-interrupted-{uuid.uuid4().hex[:8]}"))
    if files <= ours:
        shutil.rmtree(aside)
    else:
        warn([f"The interrupted suite holds files of yours, so it is kept as {aside}."])
