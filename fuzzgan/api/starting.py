"""Checking a model, and running on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from os import fspath
from pathlib import Path
from typing import Any

from fuzzgan.api.arguments import (
    AnyModel,
    Conditions,
    Place,
    Settings,
    described,
    entry_point,
    general_and_rest,
    listed,
    with_minutes,
)
from fuzzgan.checking.conditions import read_choices
from fuzzgan.checking.settings import OwnSubject
from fuzzgan.classifiers.adapter import Adapter, UsersModel
from fuzzgan.classifiers.stored import Code, answers
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError, warn
from fuzzgan.core.files import require_writable
from fuzzgan.core.settings import BUILT_IN, Budget, at_budget, changed, default_params, validate
from fuzzgan.networks.weights import fingerprint
from fuzzgan.params import BuiltIn, built_in
from fuzzgan.reading.classes import ClassList, class_list
from fuzzgan.reading.decoding import stamp_of
from fuzzgan.report.browser import FAULTS_PAGE
from fuzzgan.report.diagnosis_page import headline, metrics
from fuzzgan.steps.conditions_report import TheDiagnosis
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.inspect import Inspection, TheInspection, inspect, store_settings
from fuzzgan.steps.job import Folders, Job, Step
from fuzzgan.steps.judges import UsersReferee
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.models import Target, UsersCode
from fuzzgan.steps.order import BY_CONDITIONS, REPORTING, SEARCHING, START_BUILT_IN, START_OWN
from fuzzgan.steps.report import TheResults
from fuzzgan.steps.runs import RECORD, job_in, perform_run, require_ours
from fuzzgan.suites.suite import Suite


@dataclass(frozen=True)
class Check:
    """What a run would work with. `accuracy` is on `sample` held-out images, if labelled.

    `conditions` are at their bounds. They, and `oracle`, are for the search by conditions.
    """

    classes: list[str]
    images: dict[str, int]
    shape: tuple[int, int, int]
    mean: list[float]
    std: list[float]
    outputs: str
    layers: dict[str, int]
    accuracy: float | None
    sample: int
    recipe: str
    start: str
    reason: str
    notes: list[str]
    framing: dict[str, Any]
    channel_order: str
    head: str
    device: str
    search: str
    conditions: list[str]
    oracle: str | None


@dataclass(frozen=True)
class Run:
    """`confirmed` counts the suite's distinct, confirmed faults. Trust it if `problems` is empty.

    `confirmed_share` is of unfiltered candidates, or of queries. `already_wrong` counts held-out
    images. A search by conditions has a test for each photo that broke, of so many `photos`, and
    says in its `finding` what broke them.
    """

    folder: Path
    suite: Path
    report: Path
    browser: Path
    start: str
    tests: int
    confirmed: int
    confirmed_share: float
    already_wrong: int | None
    problems: list[str]
    notes: list[str]
    device: str
    search: str = "edit"
    photos: int | None = None
    finding: str | None = None


def inspect_for(
    model: AnyModel,
    data: Place,
    out: Path,
    classes: ClassList | None,
    referee: AnyModel | None,
    conditions: Conditions,
    budget: Budget | None,
    settings: Settings,
    at_least: tuple[int, int] | None = None,
) -> tuple[Job, Inspection]:
    general, changes = general_and_rest(budget, settings)
    chosen, objects = read_choices(listed(conditions))
    fields, target = described(model)
    judge_fields, judge = (None, None) if referee is None else described(referee)
    names = None if classes is None else class_list(classes)
    fields |= {
        "data": fspath(data),
        "classes": names,
        "referee": judge_fields,
        "set": changes | chosen,
    }
    job, subject = job_in(out, "own", general), validate(OwnSubject, fields)
    code = Code(Path(), [Path()], {"target": target, "referee": judge, "conditions": objects})
    job.provide(UsersCode, lambda: code)
    return job, inspect(subject, default_params(), general.budget, code, job.get(Machine), at_least)


@entry_point
def check(
    model: AnyModel,
    data: Place,
    *,
    classes: ClassList | None = None,
    referee: AnyModel | None = None,
    conditions: Conditions = (),
    settings: Settings = None,
) -> Check:
    """Try `model` on a sample of `data`. If it is unfit, FuzzGANError gives the likely cure."""
    _, inspection = inspect_for(model, data, Path(), classes, referee, conditions, None, settings)
    found, plan, network = inspection.found, inspection.plan, inspection.found.network
    return Check(
        classes=found.classes,
        images={name: len(split) for name, split in found.splits.parts.items()},
        shape=found.target.shape,
        mean=network.preprocessing.mean,
        std=network.preprocessing.std,
        outputs=network.head.kind,
        layers=found.target.sizes_by_layer,
        accuracy=found.accuracy,
        sample=len(found.sample),
        recipe=found.recipe,
        start=plan.start,
        reason=plan.reason,
        notes=found.notes + plan.notes,
        framing=found.framing.model_dump(),
        channel_order=network.preprocessing.channel_order,
        head=network.head.name,
        device=str(found.target.device),
        search=found.search,
        conditions=inspection.chosen.get("conditions", []),
        oracle=inspection.chosen.get("oracle", {}).get("kind"),
    )


def _result(
    folders: Folders, suite: Suite, about: dict[str, Any], scores: dict[str, Any], machine: Compute
) -> Run:
    return Run(
        folder=folders.work.parent,
        suite=folders.suite,
        report=folders.report / "README.md",
        browser=folders.report / FAULTS_PAGE,
        start=suite.summary["start"],
        tests=scores["tests"],
        confirmed=scores["confirmed"],
        confirmed_share=scores["confirmed_share"],
        already_wrong=len(about["already_wrong"])
        if about.get("labelled", "models" in about)
        else None,
        problems=suite.summary["problems"],
        notes=about.get("notes", []),
        device=str(machine.device),
    )


def _finished(folders: Folders, results: TheResults, machine: Machine) -> Run:
    return _result(folders, results.suite, results.target, results.metrics(), machine)


def _diagnosed(folders: Folders, found: TheDiagnosis, machine: Machine) -> Run:
    result = _result(folders, found.suite, found.about, metrics(found), machine)
    return replace(
        result, search="conditions", photos=len(found.confidence), finding=headline(found)
    )


# Each search's steps, and what reads their result.
WAYS: dict[str, tuple[list[Step], Callable[..., Run]]] = {
    "edit": ([*SEARCHING, *REPORTING], _finished),
    "conditions": (BY_CONDITIONS, _diagnosed),
}


def start(job: Job, inspection: Inspection, steps: list[Step], *others: Adapter) -> None:
    """Perform a run, in which `others` take part beside the inspected models."""
    found = inspection.found
    warn(found.notes + inspection.plan.notes)
    networks = [
        network for network in (found.network, found.referee, *others) if network is not None
    ]
    inputs = (
        [(fingerprint(n.model), n.preprocessing, n.head.name) for n in networks],
        found.target.layers,
        stamp_of(found.splits, found.target.shape, found.framing),
        (found.recipe, inspection.plan.start, inspection.chosen),
    )
    answered = [row for network in networks for row in answers(network, found.sample[:4])]

    def target(data: Data) -> UsersModel:
        return UsersModel(found.network, [*found.target.taps, "logits"], data.shape)

    # The models have just been built and checked.
    job.provide(TheInspection, lambda: inspection)
    job.provide(Target, target)
    job.provide(UsersReferee, lambda: found.referee)
    perform_run(job, [*START_OWN, *steps], inspection.plan.settings, inputs, answered)


@entry_point
def run(
    model: AnyModel,
    data: Place,
    out: Place,
    *,
    classes: ClassList | None = None,
    referee: AnyModel | None = None,
    conditions: Conditions = (),
    minutes: float | None = None,
    budget: Budget | None = None,
    settings: Settings = None,
) -> Run:
    """Check and search, and write `out`/suite and `out`/report. Called again, it resumes."""
    require_ours(folder := Path(out))
    require_writable(folder / RECORD)
    settings = with_minutes(settings, minutes)
    job, inspection = inspect_for(
        model, data, folder, classes, referee, conditions, budget, settings
    )
    steps, finished = WAYS[inspection.found.search]
    start(job, inspection, steps)
    return job.call(finished, folders=job.folders)


@entry_point
def run_subject(
    subject: str, out: Place, *, budget: Budget | None = None, settings: Settings = None
) -> Run:
    """As `run`, for the paper's own target and data: "mnist" or "lsun"."""
    if subject not in BUILT_IN:
        raise FuzzGANError(f"The subject {subject!r} is not one of {', '.join(BUILT_IN)}.")
    general, changes = general_and_rest(budget, settings)
    usual = at_budget(default_params()[subject], general.budget, subject)
    sections = changed(usual, {k.removeprefix(f"{subject}."): v for k, v in changes.items()})
    pipelines = usual.keys() - BuiltIn.model_fields
    chosen = built_in(BuiltIn, subject, {k: v for k, v in sections.items() if k not in pipelines})
    steps = [Step("settings", partial(store_settings, chosen)), *START_BUILT_IN]
    job = job_in(Path(out), subject, general)
    perform_run(job, [*steps, *SEARCHING, *REPORTING], chosen, subject, [])
    return job.call(_finished, folders=job.folders)
