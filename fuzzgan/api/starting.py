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
from fuzzgan.data.classes import ClassList, class_list
from fuzzgan.data.own_store import stamp_of
from fuzzgan.devices import choose_device
from fuzzgan.errors import FuzzGANError, warn
from fuzzgan.files import read_json, require_writable
from fuzzgan.networks.weights import fingerprint
from fuzzgan.own.settings import OwnSubject
from fuzzgan.params import check_params
from fuzzgan.settings import (
    Budget,
    at_budget,
    changed,
    default_params,
    validate,
)
from fuzzgan.web.faults import FAULTS_PAGE
from fuzzgan.workflow.download import download_step
from fuzzgan.workflow.inspect import Inspection, inspect, inspect_step
from fuzzgan.workflow.own_models import answers
from fuzzgan.workflow.prepare import prepare_step
from fuzzgan.workflow.runs import RECORD, Step, perform_run, require_ours, stage_in
from fuzzgan.workflow.stage import BUILT_IN, Stage
from fuzzgan.workflow.train_target import train_target_step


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
) -> tuple[Stage, Inspection]:
    general, changes = general_and_rest(budget, settings)
    fields, target = described(model)
    judge_fields, judge = (None, None) if referee is None else described(referee)
    names = None if classes is None else class_list(classes)
    fields |= {"data": fspath(data), "classes": names, "referee": judge_fields, "set": changes}
    stage = stage_in(out, "own", general, Path())
    stage.given = {k: v for k, v in {"target": target, "referee": judge}.items() if v is not None}
    return stage, inspect(stage, validate(OwnSubject, fields), default_params())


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


def _finished(stage: Stage, folder: Path) -> Run:
    audit, suite = read_json(stage.result("audit")), stage.suite("refereed")
    summary, wrong = read_json(suite / "summary.json"), stage.about_target().get("already_wrong")
    return Run(
        folder=folder,
        suite=suite,
        report=stage.report / "README.md",
        browser=stage.report / FAULTS_PAGE,
        start=summary["start"],
        tests=summary["tests"],
        confirmed=audit["suite"]["confirmed"],
        confirmed_share=audit["candidates"]["confirmed"],
        already_wrong=None if wrong is None else len(wrong),
        problems=summary["problems"],
        notes=stage.about_target().get("notes", []),
        device=str(choose_device(stage.general.device)),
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
    stage, inspection = _inspect(model, data, folder, classes, referee, budget, settings)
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
    first: Step = ("inspect", "", partial(inspect_step, inspection=inspection))
    perform_run(stage, inspection.plan.settings.model_dump(), inputs, answered, [first])
    return _finished(stage, folder)


@entry_point
def run_subject(
    subject: str, out: Place, *, budget: Budget | None = None, settings: Settings = None
) -> Run:
    """As `run`, for the paper's own target and data: "mnist" or "lsun"."""
    if subject not in BUILT_IN:
        raise FuzzGANError(f"The subject {subject!r} is not one of {', '.join(BUILT_IN)}.")
    general, changes = general_and_rest(budget, settings)
    params = default_params()
    params |= {"budget": general.budget, "subjects": [subject], "own": {}}
    changes = {key.removeprefix(f"{subject}."): value for key, value in changes.items()}
    params[subject] = changed(at_budget(params[subject], general.budget, subject), changes)
    sections = check_params(params)[subject].model_dump()
    steps: list[Step] = [
        ("settings", "", lambda stage: stage.store_settings(sections)),
        ("download", "", download_step),
        ("prepare", "", prepare_step),
        ("train_target", "", train_target_step),
    ]
    perform_run(
        stage := stage_in(Path(out), subject, general, Path()), sections, subject, [], steps
    )
    return _finished(stage, Path(out))
