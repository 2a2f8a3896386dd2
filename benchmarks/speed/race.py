"""Time to a number of distinct, natural, confirmed faults, for our method and the baselines."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from benchmarks.speed.subjects import fuzzer_of, stage_of, steering
from benchmarks.speed.timing import medians, shown, times
from fuzzgan.baselines.catalogue import Baseline, catalogue
from fuzzgan.baselines.seeds import Bench
from fuzzgan.compute import Compute
from fuzzgan.data.images import Images
from fuzzgan.evaluation.quality import Panel
from fuzzgan.files import read_json
from fuzzgan.fuzzing.methods import Method, Seeds, seeded_method
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.params import BASES, check_params
from fuzzgan.report.results import SOURCES
from fuzzgan.settings import default_params
from fuzzgan.validity.distances import NearDuplicates
from fuzzgan.workflow.audit import assemble_panel
from fuzzgan.workflow.methods import load_edit, usable_seeds
from fuzzgan.workflow.stage import Stage

HEADER = ("Method", "Setting", "Candidates", "Time", "Against ours", "Training pays back at")
FOOLBOX = ("fgsm", "pgd_l2", "pgd_linf")
STEPS = (2, 5)
HEAT_SECONDS = 0.25
SECOND_HEAT_SECONDS = 6
HEAT_BATCH = 64
MAX_SECONDS = 300


@dataclass(frozen=True)
class Entrant:
    name: str
    setting: str
    method: Method


class Course:
    """The same filters for all, each asked only about what the cheaper ones have passed."""

    def __init__(self, panel: Panel) -> None:
        self.panel, self.bench = panel, Bench(panel.target, panel.referee, panel.radii.distinct)
        self.duplicates = NearDuplicates(panel.radii.distinct)
        self.found: list[Images] = []
        self.faults = self.candidates = 0
        self.seconds = inf

    def take(self, candidates: Images) -> None:
        faults, points = self.bench.faults(candidates)
        fit = ~self.duplicates.kept.holds(points)
        fit[fit.clone()] = self.panel.natural.holds(points[fit])
        fit[fit.clone()] = self.panel.auditor.passes(faults[fit])
        self.found.append(faults[fit][self.duplicates.keep(points[fit])])
        self.faults += len(self.found[-1])
        self.candidates += len(candidates)

    @property
    def cost(self) -> float:
        """Seconds for each fault, up to the last that it found."""
        return self.seconds / max(self.faults, 1)

    def run(self, method: Method, batch: int, faults: float, seconds: float) -> Self:
        """It gives up when a whole pass over its seeds has found nothing."""
        started, last_find, patience = time.perf_counter(), 0, inf
        if method.seeds:
            method.seeds.shuffle()
            patience = len(method.seeds.rows)
        while self.faults < faults and self.candidates - last_find < patience:
            self.take(method.candidates(method.random_neurons(batch)))
            taken = time.perf_counter() - started
            if len(self.found[-1]):
                last_find, self.seconds = self.candidates, taken
            if taken > seconds:
                break
        return self


def _from_seeds(
    bench: Bench, seeds: Seeds, compute: Compute, baseline: Baseline, strength: float
) -> Method:
    def draw(rows: Tensor, _neurons: Tensor, _cells: Tensor | None) -> Tensor:
        with torch.enable_grad(), compute.autocast():
            return baseline(*seeds.images[rows].on(bench.target.device), strength)

    return Method(bench.target, draw, refereed=True, seeds=seeds)


def _baselines(stage: Stage, bench: Bench, seeds: Seeds, compute: Compute) -> Iterator[Entrant]:
    """Each at every strength of its grid, with few steps and with more."""
    base = BASES[stage.about_target()["recipe"]] if stage.is_own else stage.subject
    subject = check_params(default_params() | {"subjects": [base], "budget": stage.budget})[base]
    for steps in STEPS:
        settings = subject.baselines.model_copy(update={"steps": steps, "deephunter_tries": steps})
        for name, baseline in catalogue(bench, subject.coverage.threshold, settings).items():
            stepwise = name not in ("affine", "fgsm")
            for strength in getattr(settings.strengths, name) * (stepwise or steps == STEPS[0]):
                setting = f"{strength:g}, {steps} steps" if stepwise else f"{strength:g}"
                yield Entrant(name, setting, _from_seeds(bench, seeds, compute, baseline, strength))


def _leaders(ranked: list[Entrant], names: int, settings: int) -> list[Entrant]:
    """The best `settings` of the best baselines, of Foolbox's best, and of random affine."""
    order = list(dict.fromkeys(entrant.name for entrant in ranked))
    chosen = {*order[:names], next(name for name in order if name in FOOLBOX), "affine"}
    each = ([e for e in ranked if e.name == name][:settings] for name in order if name in chosen)
    return [entrant for best in each for entrant in best]


def _finalists(entrants: Iterable[Entrant], panel: Panel, faults: int) -> list[Entrant]:
    """A short heat for all, and a longer one for the leaders."""

    def ranked(field: Iterable[Entrant], seconds: float) -> list[Entrant]:
        return sorted(
            field, key=lambda e: Course(panel).run(e.method, HEAT_BATCH, faults, seconds).cost
        )

    leaders = _leaders(ranked(entrants, HEAT_SECONDS), names=3, settings=2)
    return _leaders(ranked(leaders, SECOND_HEAT_SECONDS), names=2, settings=1)


def payback(training: float, ours: float, theirs: float) -> str:
    """`ours` and `theirs` are seconds for each fault."""
    return f"{training / (theirs - ours):,.0f} faults" if theirs > ours else "never"


def _spent(stage: Stage, *steps: str) -> float:
    return sum(read_json(stage.at(step).timing)["seconds"] for step in steps)


def race(run: Path | None, faults: int) -> tuple[list[list[str]], str]:
    """The table's rows, and a sentence on the fixed costs."""
    fuzzer = fuzzer_of(stage := stage_of(run))
    panel = assemble_panel(stage, data := fuzzer.data)
    batch = stage.settings("fuzz", FuzzSettings).batch_size
    pool = usable_seeds(data.validation + data.test, panel.target, panel.referee)
    ours, courses = fuzzer.method, defaultdict[str, list[Course]](list)
    compute = steering(fuzzer)
    bench = Bench(panel.target.for_training(compute), panel.referee, panel.radii.distinct)
    if ours.seeds:
        ours = seeded_method(pool, *load_edit(stage, bench.target, compute))

    def final(entrant: Entrant) -> None:
        courses[entrant.name].append(Course(panel).run(entrant.method, batch, faults, MAX_SECONDS))

    def filters_alone() -> None:
        course = Course(panel)
        found = sum(courses["refereed"][0].found, data.test[:0])
        for start in range(0, len(found), batch):
            course.take(found[start : start + batch])

    with fuzzer.compute.seeded():
        Course(panel).run(ours, HEAT_BATCH, 1, 0)  # What is set up on first use is not timed.
        others = _finalists(_baselines(stage, bench, pool, compute), panel, faults)
        entrants = [Entrant("refereed", "", ours), *others]
        taken = medians({e.name: partial(final, e) for e in entrants} | {"floor": filters_alone})
    middle = {k: sorted(each, key=lambda c: c.cost)[len(each) // 2] for k, each in courses.items()}
    training, our_cost = _spent(stage, "warm_start", "train_refereed"), middle["refereed"].cost
    rows = []
    for entrant in entrants:
        course = middle[entrant.name]
        time_taken = shown(course.cost * faults)
        against = [times(course.cost / our_cost), payback(training, our_cost, course.cost)]
        if course.faults < faults:
            time_taken = f"only {course.faults:,}, in {shown(course.seconds)}"
            against = [f"{against[0]}, for those", ""]
        described = [SOURCES[entrant.name], entrant.setting, f"{course.candidates:,}", time_taken]
        rows.append([*described, *(against if entrant.setting else ["", ""])])
    floor = taken["floor"] / max(courses["refereed"][0].faults, 1)
    rows.append(["The filters alone", "", "", shown(floor * faults), times(floor / our_cost), ""])
    judges = _spent(stage, "train_judge-referee", "train_judge-auditor", "calibrate")
    return (
        rows,
        f"Our training took {shown(training)}, and the judges that all need {shown(judges)}.",
    )
