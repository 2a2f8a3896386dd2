"""Time to a number of distinct, natural, confirmed faults, for our method and the baselines."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from typing import Self

from torch import Tensor

from benchmarks.speed.subjects import job_of, steering
from benchmarks.speed.timing import medians, shown, times
from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.compute import Compute
from fuzzgan.core.files import read_json
from fuzzgan.core.settings import default_params
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.tracker import FuzzSettings
from fuzzgan.data.images import Images
from fuzzgan.oracle.distances import NearDuplicates
from fuzzgan.oracle.oracle import Panel
from fuzzgan.oracle.originals import BoundsAlone
from fuzzgan.paper.comparison import faults_among
from fuzzgan.paper.params import check_params
from fuzzgan.paper.report.results import SOURCES
from fuzzgan.params import BASES
from fuzzgan.scoring.scorer import Scorer
from fuzzgan.searches.baselines.baseline import Kit
from fuzzgan.searches.baselines.registry import BASELINES
from fuzzgan.searches.conditions.queries import Queries
from fuzzgan.searches.conditions.search import ConditionSearch
from fuzzgan.searches.search import Search, Seeds, usable_seeds
from fuzzgan.steps.audit import TheScorer
from fuzzgan.steps.fuzz import TheFuzzer
from fuzzgan.steps.inputs import About, Data
from fuzzgan.steps.job import Job, Setting
from fuzzgan.steps.mend import Regimen, TheRegimen
from fuzzgan.steps.models import Target
from fuzzgan.steps.searches import TheEdit

HEADER = ("Method", "Setting", "Candidates", "Time", "Against ours", "Training pays back at")
FOOLBOX = ("fgsm", "pgd_l2", "pgd_linf")
STEPS = (2, 5)
HEAT_SECONDS = 0.25
SECOND_HEAT_SECONDS = 20
MAX_SECONDS = 300


@dataclass(frozen=True)
class Entrant:
    name: str
    setting: str
    # Afresh for each course, since a search may remember what it has tried.
    method: Callable[[], Search]


class Course:
    """The same filters for all, each asked only about what the cheaper ones have passed."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.oracle = scorer, Panel(scorer.referee, scorer.radii.distinct)
        self.duplicates = NearDuplicates(scorer.radii.distinct)
        self.found: list[Images] = []
        self.faults = self.candidates = 0
        self.seconds = inf
        self.marks = [(0.0, 0)]

    def take(self, candidates: Images) -> None:
        faults, points = faults_among(
            candidates, candidates.labels, self.scorer.target, self.oracle
        )
        fit = ~self.duplicates.kept.holds(points)
        fit[fit.clone()] = self.scorer.natural.holds(points[fit])
        fit[fit.clone()] = self.scorer.auditor.passes(faults[fit])
        self.found.append(faults[fit][self.duplicates.keep(points[fit])])
        self.faults += len(self.found[-1])
        self.candidates += len(candidates)

    @property
    def cost(self) -> float:
        """Seconds for each fault, up to the last that it found."""
        return self.seconds / max(self.faults, 1)

    def projected(self, faults: int) -> float:
        """Seconds to so many, at the pace of its second half: a quick start may run dry."""
        (then, before), (now, found) = self.marks[(len(self.marks) - 1) // 2], self.marks[-1]
        if found >= faults:
            return self.cost * faults
        return now + (faults - found) * (now - then) / (found - before) if found > before else inf

    def run(self, method: Search, batch: int, faults: float, seconds: float) -> Self:
        """It gives up when a whole pass over its seeds has found nothing."""
        started, last_find, patience = time.perf_counter(), 0, inf
        if method.seeds:
            method.seeds.shuffle()
            patience = len(method.seeds.rows)
        while self.faults < faults and self.candidates - last_find < patience:
            if not (candidates := method.candidates(batch)):
                break
            self.take(candidates)
            self.marks.append((taken := time.perf_counter() - started, self.faults))
            if len(self.found[-1]):
                last_find, self.seconds = self.candidates, taken
            if taken > seconds:
                break
        return self


class _InPrecision(Search):
    def __init__(self, search: Search, compute: Compute) -> None:
        super().__init__(search.target, search.seeds)
        self.search, self.compute = search, compute

    def draw(self, starts: Tensor, neurons: Tensor, cells: Tensor | None) -> Tensor:
        with self.compute.autocast():
            return self.search.draw(starts, neurons, cells)


class _ByConditions(ConditionSearch):
    """Without its fair sample and shrinking, which find nothing. Its candidates have all failed."""

    def __init__(self, target: Classifier, seeds: Seeds, regimen: Regimen) -> None:
        settings = regimen.conditions.model_copy(update={"sample_per_photo": 0, "shrink": False})
        queries = Queries(target, target, seeds.images, regimen.practice().moves)
        criterion = NeuronCoverage(target.layer_sizes, 1)
        super().__init__(
            queries, seeds, criterion, BoundsAlone().can_judge, settings, 0, sys.maxsize
        )

    def candidates(self, count: int) -> Images:
        starts = self.starts(count)
        return self.propose(starts, starts) if len(starts) else self.seeds.images[:0]


def _baselines(job: Job, scorer: Scorer, seeds: Seeds, compute: Compute) -> Iterator[Entrant]:
    """Each at every strength of its grid, with few steps and with more."""
    base = BASES.get(job.get(About).get("recipe"), job.subject)
    chosen = {"subjects": [base], "budget": job.general.budget}
    subject, target = check_params(default_params() | chosen)[base], job.get(Target)
    for steps in STEPS:
        settings = subject.baselines.model_copy(update={"steps": steps, "deephunter_tries": steps})
        kit = Kit(
            target.for_training(compute),
            scorer.referee.network,
            subject.coverage.threshold,
            settings,
        )
        for name, kind in BASELINES.items():
            baseline = kind(kit, seeds)
            stepwise = name not in ("affine", "fgsm")
            for strength in settings.strengths[name] * (stepwise or steps == STEPS[0]):
                setting = f"{strength:g}, {steps} steps" if stepwise else f"{strength:g}"
                yield Entrant(name, setting, partial(_InPrecision, baseline.at(strength), compute))


def _leaders(ranked: list[Entrant], names: int, settings: int) -> list[Entrant]:
    """The best `settings` of the best baselines, of Foolbox's best, and of random affine."""
    order = list(dict.fromkeys(entrant.name for entrant in ranked))
    chosen = {*order[:names], next(name for name in order if name in FOOLBOX), "affine"}
    each = ([e for e in ranked if e.name == name][:settings] for name in order if name in chosen)
    return [entrant for best in each for entrant in best]


def _finalists(
    entrants: Iterable[Entrant], scorer: Scorer, faults: int, batch: int
) -> list[Entrant]:
    """A short heat for all. Then the leaders' best settings go the whole way, if time allows."""

    def ranked(field: Iterable[Entrant], seconds: float) -> list[Entrant]:
        return sorted(
            field,
            key=lambda e: Course(scorer).run(e.method(), batch, faults, seconds).projected(faults),
        )

    leaders = _leaders(ranked(entrants, HEAT_SECONDS), names=3, settings=4)
    return _leaders(ranked(leaders, SECOND_HEAT_SECONDS), names=2, settings=1)


def payback(training: float, ours: float, theirs: float) -> str:
    """`ours` and `theirs` are seconds for each fault."""
    return f"{training / (theirs - ours):,.0f} faults" if theirs > ours else "never"


def _spent(job: Job, *steps: str) -> float:
    return sum(read_json(job.timing(step))["seconds"] for step in steps)


def race(run: Path | None, faults: int) -> tuple[list[list[str]], str]:
    """The table's rows, and a sentence on the fixed costs."""
    job, courses = job_of(run), defaultdict[str, list[Course]](list)
    fuzzer, edit, scorer, data = map(job.get, (TheFuzzer, TheEdit, TheScorer, Data))
    batch = Setting("fuzz", FuzzSettings).value(job).batch_size
    pool = usable_seeds(data.validation + data.test, scorer.target, scorer.referee)
    ours = edit.search(fuzzer.criterion) if edit.generator else edit.of(pool)
    compute = steering(scorer.target, fuzzer.compute)

    def final(entrant: Entrant) -> None:
        courses[entrant.name].append(
            Course(scorer).run(entrant.method(), batch, faults, MAX_SECONDS)
        )

    def filters_alone() -> None:
        course = Course(scorer)
        found = sum(courses["refereed"][0].found, data.test[:0])
        for start in range(0, len(found), batch):
            course.take(found[start : start + batch])

    with fuzzer.compute.seeded():
        Course(scorer).run(ours, batch, 1, 0)  # What is set up on first use is not timed.
        others = _finalists(_baselines(job, scorer, pool, compute), scorer, faults, batch)
        named = partial(_ByConditions, scorer.target, pool, job.get(TheRegimen))
        entrants = [
            Entrant("refereed", "", lambda: ours),
            *others,
            Entrant("conditions", "default", named),
        ]
        taken = medians({e.name: partial(final, e) for e in entrants} | {"floor": filters_alone})
    middle = {k: sorted(each, key=lambda c: c.cost)[len(each) // 2] for k, each in courses.items()}
    training, our_cost = _spent(job, "warm_start", "train_refereed"), middle["refereed"].cost
    rows = []
    for entrant in entrants:
        course = middle[entrant.name]
        time_taken = shown(course.cost * faults)
        against = [times(course.cost / our_cost), payback(training, our_cost, course.cost)]
        if course.faults < faults:
            time_taken = f"only {course.faults:,}, in {shown(course.seconds)}"
            against = [f"{against[0]}, for those", ""]
        described = [
            SOURCES.get(entrant.name, "Named conditions"),
            entrant.setting,
            f"{course.candidates:,}",
            time_taken,
        ]
        rows.append([*described, *(against if entrant.setting else ["", ""])])
    floor = taken["floor"] / max(courses["refereed"][0].faults, 1)
    rows.append(["The filters alone", "", "", shown(floor * faults), times(floor / our_cost), ""])
    judges = _spent(job, "train_judge-referee", "train_judge-auditor", "calibrate")
    return (
        rows,
        f"Our training took {shown(training)}, and the judges that all need {shown(judges)}.",
    )
