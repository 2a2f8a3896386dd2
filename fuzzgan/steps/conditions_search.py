"""Search the held-out photos by named conditions, and save what broke them."""

import shutil
import sys
import uuid
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import torch
from torch import Tensor
from tqdm import tqdm

from fuzzgan.checking.conditions import ConditionSettings, moves_for
from fuzzgan.core.compute import scoring_batch
from fuzzgan.core.devices import gathered
from fuzzgan.core.errors import warn
from fuzzgan.core.files import write_json
from fuzzgan.coverage.ranges import Ranges, measure_ranges
from fuzzgan.coverage.registry import CRITERIA, CoverageSettings, make_criterion
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.domains.conditions import Move
from fuzzgan.find import Failed, Interrupted, find
from fuzzgan.searches.conditions.queries import Queries
from fuzzgan.searches.conditions.search import ConditionSearch
from fuzzgan.searches.search import Seeds
from fuzzgan.steps.conditions_oracle import TheOracle, ThePool
from fuzzgan.steps.found import is_unfinished, origins
from fuzzgan.steps.hauls import Haul, haul_of, joined
from fuzzgan.steps.inputs import About, Data, Inspected
from fuzzgan.steps.job import Load, Out, Seed
from fuzzgan.steps.judges import Calibration
from fuzzgan.steps.machine import Machine, Resuming
from fuzzgan.steps.models import Target, UsersCode
from fuzzgan.suites.saving import save_suite
from fuzzgan.suites.suite import RANGES, load_suite

UNJUDGED = (
    "The tests are unjudged, because {}. Only the conditions' bounds keep their class, "
    "so look at them."
)


def moves_of(conditions: ConditionSettings, inspected: Inspected, code: UsersCode) -> list[Move]:
    files = [name.rpartition(":")[0] for name in conditions.own if ".py:" in name]
    roots = (r for r in code.later_roots if all((r / file).exists() for file in files))
    objects = code.given.get("conditions", ())
    return moves_for(inspected["recipe"], conditions, next(roots, Path()), objects)


Moves = Annotated[list[Move], Load(moves_of, fresh=True)]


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

    def mine(self, rows: Tensor) -> Tensor:
        """This process's share."""
        return rows[self.machine.rank :: self.machine.ranks]

    def search(
        self, journal: Path | None = None, promise: Tensor | None = None
    ) -> tuple[ConditionSearch, Tracker]:
        pool, coverage, target, machine = self.pool, self.coverage, self.target, self.machine
        seeds = Seeds(pool.images, self.mine(pool.right.nonzero()[:, 0]), pool.names)
        criterion = make_criterion(coverage.criterion, target.layer_sizes, coverage, self.ranges)
        quick, judged = target.for_steering(machine), self.oracle.can_judge
        queries = Queries(target, quick, pool.images, self.moves, journal, self.threads)
        tests, attempts = (
            len(range(machine.rank, most, machine.ranks))
            for most in (self.fuzz.max_tests, self.fuzz.max_attempts)
        )
        search = ConditionSearch(
            queries, seeds, criterion, judged, self.conditions, self.seed, attempts, promise
        )
        # The search counts its own attempts, and full coverage is no reason to leave photos out.
        limits = self.fuzz.of_size(tests, sys.maxsize).model_copy(
            update={"patience": None, "batch_size": scoring_batch(target.shape)}
        )
        return search, Tracker(criterion, limits, coverage.keep == "gains", aims=False)

    @property
    def threads(self) -> int:
        """A user's own function may not be safe in several."""
        return 1 if self.conditions.own else torch.get_num_threads()

    def run(self, search: ConditionSearch, tracker: Tracker, title: str = "search") -> Haul:
        """Of all processes. Ctrl-C or a failure of the model ends it, with what was found."""
        is_quiet = not self.machine.writes
        with tqdm(
            None, title, search.budget, unit=" queries", mininterval=1, disable=is_quiet
        ) as bar:

            def show(answers: int) -> None:
                bar.set_postfix_str(f"{tracker.tests:,} photos broken", refresh=False)
                bar.update(min(answers, search.budget - bar.n))

            search.queries.on_answers = show
            try:
                haul = haul_of(search, find(search, self.oracle, tracker, progress=False))
            except (Interrupted, Failed) as end:
                haul = haul_of(search, end.found, str(end) if isinstance(end, Failed) else "")
            show(0)
        hauls = gathered(haul, self.machine)
        return joined(hauls, tracker.of_suite, self.target) if self.machine.writes else haul

    def save(self, folder: Path, haul: Haul, **more: Any) -> None:
        """It takes the place of an interrupted search's suite. `more` joins the summary."""
        about = {
            "method": ConditionSearch.name,
            "start": "real",
            "usable_seeds": int(self.pool.right.sum()),
            **origins(self.seed, self.coverage, self.about, self.target),
            "oracle": self.judge["kind"],
            "problems": [],
            **more,
        }
        if self.judge["kind"] == "none":
            about["problems"] = warn([UNJUDGED.format(self.judge["why"])])
        if is_unfinished(folder):
            _set_aside(folder)
        names, classes = self.pool.names, self.data.classes
        save_suite(folder, haul.found, self.target, classes, about, names, self.ranges, haul.causes)


TheBreaker = Annotated[Breaker, Load(Breaker, fresh=True)]


SuiteOut = Annotated[Path, Out("", under="suite")]
FactsOut = Annotated[Path, Out("results/conditions.json")]


def break_photos(breaker: TheBreaker, compute: Resuming, suite: SuiteOut, out: FactsOut) -> None:
    """Ctrl-C leaves a suite of what was found. The same step then goes on, and replaces it."""
    haul = breaker.run(*breaker.search(compute.part(str(compute.rank)).checkpoint))
    if compute.writes:
        write_json(out, haul.facts)
        breaker.save(suite, haul)
        haul.raise_if_cut_short()


def _set_aside(suite: Path) -> None:
    """It is removed, unless the user has put a file of their own in it."""
    ours = {*load_suite(suite).files, "manifest.csv", "summary.json", RANGES}
    files = {path.relative_to(suite).as_posix() for path in suite.rglob("*") if path.is_file()}
    aside = suite.rename(suite.with_name(f"suite-interrupted-{uuid.uuid4().hex[:8]}"))
    if files <= ours:
        shutil.rmtree(aside)
    else:
        warn([f"The interrupted suite holds files of yours, so it is kept as {aside}."])
