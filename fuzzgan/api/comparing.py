"""What a new model broke."""

from dataclasses import dataclass, replace
from math import prod
from pathlib import Path

from fuzzgan.api.arguments import (
    AnyModel,
    Conditions,
    Place,
    Settings,
    described,
    entry_point,
    with_minutes,
)
from fuzzgan.api.starting import inspect_for, start
from fuzzgan.checking.successor import fit_successor
from fuzzgan.classifiers.adapter import UsersModel
from fuzzgan.classifiers.layers import find_layers
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.classifiers.stored import describe_model
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import require_writable
from fuzzgan.core.settings import Budget, validate
from fuzzgan.reading.classes import ClassList
from fuzzgan.report.browser import FAULTS_PAGE
from fuzzgan.report.comparison_page import headline
from fuzzgan.scoring.verdicts import Difference, Verdict
from fuzzgan.steps.comparing import NewModel, TheComparison, TheNew
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.order import COMPARING
from fuzzgan.steps.runs import RECORD, require_ours


@dataclass(frozen=True)
class Comparison:
    """`verdict` is that of `overall`. The suite holds the `regressions`, one for each photo.

    `improvements` counts what as long a search found the other way. `passed` is false only with
    `fail_if_worse`, if the new model is worse overall, or in some part and no better overall.
    """

    verdict: Verdict
    finding: str
    passed: bool
    overall: Difference
    conditions: list[Difference]
    classes: list[Difference]
    regressions: int
    improvements: int
    photos: int
    folder: Path
    suite: Path
    report: Path
    browser: Path
    problems: list[str]
    notes: list[str]
    device: str


def _name(settings: ModelSettings) -> str:
    return f"{settings.model} with {settings.weights}" if settings.weights else settings.model


@entry_point
def compare(
    old: AnyModel,
    new: AnyModel,
    data: Place,
    out: Place,
    *,
    classes: ClassList | None = None,
    referee: AnyModel | None = None,
    conditions: Conditions = (),
    minutes: float | None = None,
    fail_if_worse: bool = False,
    budget: Budget | None = None,
    settings: Settings = None,
) -> Comparison:
    """Judge `new` against `old`, and write its regressions to `out`/suite. It resumes as `run`.

    The new model takes the old one's size and normalisation, unless it has or is given its own.
    """
    require_ours(folder := Path(out))
    require_writable(folder / RECORD)
    settings = {"rule.search": "conditions"} | with_minutes(settings, minutes)
    if settings["rule.search"] != "conditions":
        raise FuzzGANError("A comparison always searches by conditions.")
    fields, given = described(new)
    asked, arguments = (
        validate(ModelSettings, fields),
        (classes, referee, conditions, budget, settings),
    )
    job, inspection = inspect_for(old, data, folder, *arguments)
    try:
        with job.get(Machine).seeded():
            fitted = fit_successor(asked, given, inspection.found, inspection.policy.check)
    except FuzzGANError as error:
        raise FuzzGANError(f"The new model (its options start --new-): {error}") from error
    network = fitted.network
    if prod(size := network.preprocessing.size) > prod(inspection.found.target.shape[1:]):
        job, inspection = inspect_for(old, data, folder, *arguments, size)
    found = replace(inspection.found, notes=inspection.found.notes + fitted.notes)
    names = {"name": _name(asked), "old_name": _name(found.subject)}
    inspection = replace(inspection, found=found, chosen=inspection.chosen | {"new": names})

    def new_model(data: Data) -> NewModel:
        about = {"framing": found.framing.model_dump(), "weights_key": fitted.weights_key}
        layers = find_layers(network, fitted.probe, asked.layers)
        target = UsersModel(network, layers, data.shape)
        return NewModel(target, describe_model(fitted.settings, network, data) | about)

    job.provide(TheNew, new_model)
    start(job, inspection, COMPARING, network)
    compared = job.get(TheComparison)
    verdicts, facts, summary = compared.verdicts, compared.found.facts, compared.found.suite.summary
    return Comparison(
        verdict=verdicts.overall.verdict,
        finding=headline(compared),
        passed=not (fail_if_worse and verdicts.is_worse),
        **vars(verdicts),
        regressions=facts["regressions"]["confirmed"],
        improvements=facts["improvements"]["confirmed"],
        photos=summary["usable_seeds"],
        folder=folder,
        suite=job.folders.suite,
        report=job.folders.report / "README.md",
        browser=job.folders.report / FAULTS_PAGE,
        problems=summary["problems"],
        notes=compared.found.about["notes"],
        device=str(job.get(Machine).device),
    )
