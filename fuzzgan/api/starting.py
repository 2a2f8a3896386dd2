"""Checking a model, and running on it."""

from dataclasses import dataclass
from functools import partial
from os import fspath
from pathlib import Path
from typing import Any

from fuzzgan.api.arguments import (
    AnyModel,
    Place,
    Settings,
    described,
    entry_point,
    general_and_rest,
)
from fuzzgan.checking.settings import OwnSubject
from fuzzgan.classifiers.adapter import UsersModel
from fuzzgan.classifiers.stored import Code, answers
from fuzzgan.core.errors import FuzzGANError, warn
from fuzzgan.core.files import require_writable
from fuzzgan.core.settings import BUILT_IN, Budget, at_budget, changed, default_params, validate
from fuzzgan.networks.weights import fingerprint
from fuzzgan.params import BuiltIn, built_in
from fuzzgan.reading.classes import ClassList, class_list
from fuzzgan.reading.decoding import stamp_of
from fuzzgan.report.browser import FAULTS_PAGE
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.inspect import Inspection, TheInspection, inspect, store_settings
from fuzzgan.steps.job import Folders, Job, Step
from fuzzgan.steps.judges import UsersReferee
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.models import Target
from fuzzgan.steps.order import REPORTING, SEARCHING, START_BUILT_IN, START_OWN
from fuzzgan.steps.report import TheResults
from fuzzgan.steps.runs import RECORD, job_in, perform_run, require_ours


@dataclass(frozen=True)
class Check:
    """What a run would work with. `accuracy` is on `sample` held-out images."""

    classes: list[str]
    images: dict[str, int]
    shape: tuple[int, int, int]
    mean: list[float]
    std: list[float]
    outputs: str
    layers: dict[str, int]
    accuracy: float
    sample: int
    recipe: str
    start: str
    reason: str
    notes: list[str]
    framing: dict[str, Any]
    channel_order: str
    head: str
    device: str


@dataclass(frozen=True)
class Run:
    """`confirmed` counts the suite's distinct, confirmed faults. Trust it if `problems` is empty.

    `confirmed_share` is of unfiltered candidates. `already_wrong` counts held-out images.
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


def _inspect(
    model: AnyModel,
    data: Place,
    out: Path,
    classes: ClassList | None,
    referee: AnyModel | None,
    budget: Budget | None,
    settings: Settings,
) -> tuple[Job, Inspection]:
    general, changes = general_and_rest(budget, settings)
    fields, target = described(model)
    judge_fields, judge = (None, None) if referee is None else described(referee)
    names = None if classes is None else class_list(classes)
    fields |= {"data": fspath(data), "classes": names, "referee": judge_fields, "set": changes}
    job, subject = job_in(out, "own", general), validate(OwnSubject, fields)
    code = Code(Path(), [], {"target": target, "referee": judge})
    return job, inspect(subject, default_params(), general.budget, code, job.get(Machine))


@entry_point
def check(
    model: AnyModel,
    data: Place,
    *,
    classes: ClassList | None = None,
    referee: AnyModel | None = None,
    settings: Settings = None,
) -> Check:
    """Try `model` on a sample of `data`. If it is unfit, FuzzGANError gives the likely cure."""
    _, inspection = _inspect(model, data, Path(), classes, referee, None, settings)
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
        recipe=plan.recipe,
        start=plan.start,
        reason=plan.reason,
        notes=found.notes,
        framing=found.framing.model_dump(),
        channel_order=network.preprocessing.channel_order,
        head=network.head.name,
        device=str(found.target.device),
    )


def _finished(folders: Folders, results: TheResults, machine: Machine) -> Run:
    summary, wrong = results.suite.summary, results.target.get("already_wrong")
    return Run(
        folder=folders.work.parent,
        suite=folders.suite,
        report=folders.report / "README.md",
        browser=folders.report / FAULTS_PAGE,
        start=summary["start"],
        tests=summary["tests"],
        confirmed=results.audit["suite"]["confirmed"],
        confirmed_share=results.audit["candidates"]["confirmed"],
        already_wrong=None if wrong is None else len(wrong),
        problems=summary["problems"],
        notes=results.target.get("notes", []),
        device=str(machine.device),
    )


@entry_point
def run(
    model: AnyModel,
    data: Place,
    out: Place,
    *,
    classes: ClassList | None = None,
    referee: AnyModel | None = None,
    budget: Budget | None = None,
    settings: Settings = None,
) -> Run:
    """Check, train and fuzz, and write `out`/suite and `out`/report. Called again, it resumes."""
    require_ours(folder := Path(out))
    require_writable(folder / RECORD)
    job, inspection = _inspect(model, data, folder, classes, referee, budget, settings)
    found = inspection.found
    warn(found.notes)
    networks = [network for network in (found.network, found.referee) if network is not None]
    inputs = (
        [(fingerprint(n.model), n.preprocessing, n.head.name) for n in networks],
        found.target.layers,
        stamp_of(found.splits, found.target.shape, found.framing),
        (inspection.plan.recipe, inspection.plan.start),
    )
    answered = [row for network in networks for row in answers(network, found.sample[:4])]

    def target(data: Data) -> UsersModel:
        return UsersModel(found.network, [*found.target.taps, "logits"], data.shape)

    # The models have just been built and checked.
    job.provide(TheInspection, lambda: inspection)
    job.provide(Target, target)
    job.provide(UsersReferee, lambda: found.referee)
    steps = [*START_OWN, *SEARCHING, *REPORTING]
    perform_run(job, steps, inspection.plan.settings, inputs, answered)
    return job.call(_finished, folders=job.folders)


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
