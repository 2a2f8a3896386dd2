"""FuzzGAN as a library. The command calls these functions, and they the pipeline's steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from torch import nn

from fuzzgan.coverage.settings import CoverageSettings, CriterionName
from fuzzgan.data.own_store import stamp_of
from fuzzgan.devices import set_up
from fuzzgan.errors import FuzzGANError, warn
from fuzzgan.evaluation.replay import Replay, write_junit
from fuzzgan.files import read_json, require_vacant
from fuzzgan.networks.weights import fingerprint
from fuzzgan.own.measuring import Coverage, coverage_of
from fuzzgan.own.replaying import replay_on
from fuzzgan.own.settings import OwnSubject, Policy
from fuzzgan.params import check_params, own_policy, own_sections, split_changes
from fuzzgan.settings import (
    Budget,
    General,
    at_budget,
    changed,
    default_params,
    general_settings,
    validate,
)
from fuzzgan.target.loading import IN_MEMORY
from fuzzgan.target.settings import ModelSettings, Resize
from fuzzgan.training.settings import RetrainSettings
from fuzzgan.web.faults import FAULTS_PAGE
from fuzzgan.workflow.download import download_step
from fuzzgan.workflow.inspect import Inspection, inspect, inspect_step
from fuzzgan.workflow.more import Fuzzed, fuzz_more
from fuzzgan.workflow.own_models import answers
from fuzzgan.workflow.prepare import prepare_step
from fuzzgan.workflow.repair import Repair, repair
from fuzzgan.workflow.runs import Step, open_run, perform_run, require_ours, stage_in
from fuzzgan.workflow.stage import BUILT_IN, Stage
from fuzzgan.workflow.train_target import train_target_step

Place = str | PathLike[str]
Places = Place | Sequence[Place]
# Changes to params.yaml by dotted key, such as {"refereed.steps": 500, "seed": 1}.
Settings = Mapping[str, Any] | None


@dataclass(frozen=True)
class Model:
    """A classifier and the input that it takes. FuzzGAN works on a copy, and never changes it.

    `source` is a module, "file.py:name", "package.module:name" or "timm:NAME". `mean` and `std`
    apply to pixels in [0, 1]. `size` is a side, or a height and a width. `layers` are names of
    modules, or patterns such as "layer4.*".
    """

    source: nn.Module | str
    weights: Place | None = None
    mean: float | Sequence[float] | None = None
    std: float | Sequence[float] | None = None
    size: int | Sequence[int] | None = None
    resize: Resize = "stretch"
    layers: Sequence[str] | None = None


AnyModel = Model | nn.Module | str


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


def _described(model: AnyModel) -> tuple[dict[str, Any], nn.Module | None]:
    fields = dict(vars(model if isinstance(model, Model) else Model(model)))
    source, weights = fields.pop("source"), fields["weights"]
    if not isinstance(source, nn.Module | str):
        raise FuzzGANError(
            f"The model should be an nn.Module or text, not {type(source).__name__}."
        )
    fields |= {"weights": weights and fspath(weights)}
    if isinstance(source, str):
        return fields | {"model": source}, None
    return fields | {"model": IN_MEMORY}, source


def _general(budget: Budget | None, settings: Settings) -> tuple[General, dict[str, Any]]:
    """And the changes that are not general ones."""
    changes, rest = split_changes(dict(settings or {}), General)
    changes |= {"budget": budget} if budget else {}
    general = validate(General, changed(general_settings(default_params()).model_dump(), changes))
    if general.distributed.ranks > 1:
        raise FuzzGANError("Several processes need the pipeline: list the subject under own.")
    return general, rest


def _inspect(
    model: AnyModel,
    data: Place,
    out: Path,
    classes: Sequence[str] | None,
    referee: AnyModel | None,
    budget: Budget | None,
    settings: Settings,
) -> tuple[Stage, Inspection]:
    general, changes = _general(budget, settings)
    fields, target = _described(model)
    judge_fields, judge = (None, None) if referee is None else _described(referee)
    fields |= {"data": fspath(data), "classes": classes, "referee": judge_fields, "set": changes}
    stage = stage_in(out, "own", general, Path())
    stage.given = {k: v for k, v in {"target": target, "referee": judge}.items() if v is not None}
    return stage, inspect(stage, validate(OwnSubject, fields), default_params())


def check(
    model: AnyModel,
    data: Place,
    *,
    classes: Sequence[str] | None = None,
    referee: AnyModel | None = None,
    settings: Settings = None,
) -> Check:
    """Try `model` on a sample of `data`. If it is unfit, FuzzGANError gives the likely cure."""
    _, inspection = _inspect(model, data, Path(), classes, referee, None, settings)
    found, plan, network = inspection.found, inspection.plan, inspection.found.network
    return Check(
        classes=found.classes,
        images={name: len(split) for name, split in found.splits.items()},
        shape=found.target.shape,
        mean=network.preprocessing.mean,
        std=network.preprocessing.std,
        outputs=network.reading.kind,
        layers=dict(zip(found.target.layers, found.target.layer_sizes, strict=True)),
        accuracy=found.accuracy,
        sample=len(found.sample),
        recipe=plan.recipe,
        start=plan.start,
        reason=plan.reason,
        notes=found.notes,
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
        problems=summary["problems"] + audit["problems"],
    )


def run(
    model: AnyModel,
    data: Place,
    out: Place,
    *,
    classes: Sequence[str] | None = None,
    referee: AnyModel | None = None,
    budget: Budget | None = None,
    settings: Settings = None,
) -> Run:
    """Check, train and fuzz, and write `out`/suite and `out`/report. Called again, it resumes."""
    require_ours(folder := Path(out))
    stage, inspection = _inspect(model, data, folder, classes, referee, budget, settings)
    found = inspection.found
    warn(found.notes)
    networks = [network for network in (found.network, found.referee) if network is not None]
    inputs = (
        [(fingerprint(n.model), n.preprocessing, answers(n, found.sample[:4])) for n in networks],
        found.target.layers,
        stamp_of(found.splits, found.target.shape, found.subject.resize == "crop"),
        inspection.plan,
    )
    perform_run(stage, inputs, [("inspect", "", partial(inspect_step, inspection=inspection))])
    return _finished(stage, folder)


def run_subject(
    subject: str, out: Place, *, budget: Budget | None = None, settings: Settings = None
) -> Run:
    """As `run`, for the paper's own target and data: "mnist" or "lsun"."""
    if subject not in BUILT_IN:
        raise FuzzGANError(f"The subject {subject!r} is not one of {', '.join(BUILT_IN)}.")
    general, changes = _general(budget, settings)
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
    perform_run(stage := stage_in(Path(out), subject, general, Path()), sections, steps)
    return _finished(stage, Path(out))


def _open(
    folder: Place,
    model: nn.Module | str | None,
    referee: nn.Module | str | None,
    settings: Settings,
) -> tuple[Stage, dict[str, Any]]:
    general, changes = split_changes(dict(settings or {}), General)
    given = {k: v for k, v in {"target": model, "referee": referee}.items() if v is not None}
    return open_run(Path(folder), general, given), changes


def _paths(places: Places) -> list[Path]:
    return [Path(places)] if isinstance(places, str | PathLike) else list(map(Path, places))


def _only(changes: dict[str, Any], *sections: str) -> dict[str, Any]:
    if others := [key for key in changes if key.partition(".")[0] not in sections]:
        raise FuzzGANError(f"{others[0]} cannot be set here. What can: {', '.join(sections)}.")
    return changes


def fuzz(
    run: Place,
    out: Place,
    *,
    count: int | None = None,
    model: nn.Module | str | None = None,
    referee: nn.Module | str | None = None,
    settings: Settings = None,
) -> Fuzzed:
    """Make another suite, of up to `count` tests, with what a run has trained.

    Give `model` and `referee` again if they were objects, or if their code has moved. The weights
    are always the run's own.
    """
    require_vacant(Path(out))
    stage, changes = _open(run, model, referee, settings)
    return fuzz_more(stage, Path(out), count, _only(changes, "fuzz", "coverage"))


def retrain(
    run: Place,
    out: Place,
    *,
    suite: Place | None = None,
    wrong_labels: Places = (),
    model: nn.Module | str | None = None,
    referee: nn.Module | str | None = None,
    settings: Settings = None,
) -> Repair:
    """Retrain a copy of a run's model on its suite, or on `suite`. The weights go to `out`.

    Tests with wrong labels are left out, as for `replay`.
    """
    if Path(out).suffix != ".safetensors" or Path(out).exists():
        raise FuzzGANError(f"{out} should be a new file whose name ends in .safetensors.")
    stage, changes = _open(run, model, referee, settings)
    usual = {"retrain": stage.settings("retrain", RetrainSettings).model_dump()}
    chosen = validate(
        RetrainSettings, changed(usual, _only(changes, "retrain"))["retrain"], "retrain"
    )
    folder = Path(suite) if suite else stage.suite("refereed")
    return repair(stage, folder, _paths(wrong_labels), Path(out), chosen)


def replay(
    suite: Place,
    model: AnyModel,
    *,
    min_accuracy: float | None = None,
    classes: Sequence[str] | None = None,
    wrong_labels: Places = (),
    junit: Place | None = None,
    settings: Settings = None,
) -> Replay:
    """Run a suite against `model`. Its normalisation and classes are the suite's unless given.

    Tests in the lists `wrong_labels`, or in a wrong_labels*.csv in the suite, are left out.
    """
    if min_accuracy is not None and not 0 <= min_accuracy <= 1:
        raise FuzzGANError(f"The minimum accuracy should be from 0 to 1, not {min_accuracy}.")
    (general, changes), (fields, given) = _general(None, settings), _described(model)
    _only(changes, "device")
    described = validate(ModelSettings, fields)
    lists, compute = _paths(wrong_labels), set_up(general)
    result = replay_on(Path(suite), lists, described, given, classes, min_accuracy, compute)
    if junit:
        write_junit(result, Path(junit))
    return result


def measure_coverage(
    model: AnyModel,
    data: Place,
    *,
    reference: Place | None = None,
    criteria: Sequence[CriterionName] | None = None,
    settings: Settings = None,
) -> Coverage:
    """Measure a suite, or the held-out images of `data`, or all of them if it has no splits.

    KMNC, NBC and SNAC need ranges: from `reference`, `data`'s training split, or the suite's own.
    """
    (general, changes), (fields, given) = _general(None, settings), _described(model)
    params = default_params()
    for_policy, rest = split_changes(_only(changes, "coverage", "reading"), Policy)
    sections = changed(own_sections(params, "drawings", general.budget), rest)
    return coverage_of(
        validate(ModelSettings, fields),
        given,
        Path(data),
        Path(reference) if reference else None,
        criteria,
        validate(CoverageSettings, sections["coverage"], "coverage"),
        own_policy(params, general.budget, for_policy).reading,
        set_up(general),
    )
