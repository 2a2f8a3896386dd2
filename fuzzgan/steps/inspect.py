"""Check a user's model and data, choose a recipe, and store all that later steps need."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import torch

from fuzzgan.checking.conditions import moves_for, read_choices, tried_on
from fuzzgan.checking.examination import Examination, examine
from fuzzgan.checking.judging import choose_oracle, oracle_weights
from fuzzgan.checking.recipes import Plan, make_plan
from fuzzgan.checking.settings import OwnSubject, Policy
from fuzzgan.classifiers.stored import Code, describe_model
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import warn
from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.core.settings import Section, split_changes
from fuzzgan.data.datasets import load_images
from fuzzgan.data.images import SPLITS, Images, is_grey
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.networks.weights import serialise
from fuzzgan.params import own_policy, own_subjects
from fuzzgan.reading.decoding import store_images
from fuzzgan.reading.notes import copy_notes
from fuzzgan.reading.splits import Copy
from fuzzgan.steps.job import BudgetName, DataFolder, Given, Load, Out, Result, Root, Subject
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.models import UsersCode


@dataclass(frozen=True)
class Inspection:
    """`chosen` is what only the search by conditions needs."""

    found: Examination
    policy: Policy
    plan: Plan
    chosen: dict[str, Any]


def inspect(
    subject: OwnSubject,
    params: dict[str, Any],
    budget: str,
    code: Code,
    compute: Compute,
    at_least: tuple[int, int] | None = None,
) -> Inspection:
    """Writes nothing."""
    for_policy, for_recipe = split_changes(subject.set, Policy)
    for_recipe |= read_choices(subject.conditions)[0]
    policy = own_policy(params, budget, for_policy)
    with compute.seeded():
        found = examine(subject, policy, code.root, code.given, compute, at_least)
        plan = make_plan(found, policy, params, budget, for_recipe)
    if found.search != "conditions":
        return Inspection(found, policy, plan, {})
    objects, settings = code.given.get("conditions", ()), plan.settings
    moves = moves_for(found.recipe, settings.conditions, code.root, objects)
    pixels = found.sample.pixels
    chosen = {
        "search": found.search,
        "labelled": found.accuracy is not None,
        "conditions": [move.text(LEVELS) for move in moves],
        "conditions_digest": tried_on(moves, pixels[0, : 1 if is_grey(pixels) else 3]),
        "oracle": choose_oracle(found, settings.oracle),
    }
    return Inspection(found, policy, plan, chosen)


def _listed(
    name: Subject,
    params: Annotated[dict[str, Any], Given(lambda job: job.params)],
    budget: BudgetName,
    code: UsersCode,
    machine: Machine,
) -> Inspection:
    return inspect(own_subjects(params)[name], params, budget, code, machine)


TheInspection = Annotated[Inspection, Load(_listed)]
SettingsOut = Annotated[Path, Out("settings")]


def store_settings(settings: Section, folder: SettingsOut) -> None:
    """A file each, so that DVC reruns only what reads a changed one."""
    for name, section in settings.model_dump().items():
        write_json(folder / f"{name}.json", section)


def _errors(found: Examination, images: Images, names: list[str]) -> list[dict[str, str]]:
    answers = zip(
        names, images.labels.tolist(), found.target.predict(images.pixels).tolist(), strict=True
    )
    return [
        {"image": name, "label": found.classes[label], "predicted": found.classes[answer]}
        for name, label, answer in answers
        if label != answer
    ]


def store_inspection(
    inspection: TheInspection,
    folder: DataFolder,
    root: Root,
    manifest_out: Annotated[Path, Out("data.json")],
    weights: Annotated[Path, Out("models")],
    settings_out: SettingsOut,
    out: Result,
) -> None:
    found, plan = inspection.found, inspection.plan
    subject, target = found.subject, found.target
    # Fetched first, so that a run without a network ends at once.
    oracle_weights(inspection.chosen.get("oracle", {}), plan.settings.oracle, root)
    manifest = store_images(folder, found.splits, target.shape, found.framing)
    if found.accuracy is None:
        stored = load_images(folder, manifest)
        guesses = [target.predict(getattr(stored, split).pixels) for split in SPLITS]
        manifest["answers"] = torch.cat(guesses).tolist()
    data, models = load_images(folder, manifest), {}
    for name, settings, network in (
        ("target", subject, found.network),
        ("referee", subject.referee, found.referee),
    ):
        if settings and network is not None:
            write_bytes(weights / f"{name}.safetensors", serialise(network.model))
            models[name] = describe_model(settings, network, data)
    models["target"] |= {
        "framing": found.framing.model_dump(),
        "weights_key": found.weights_key,
        "channel_axes": target.channel_axes,
    }
    near_copies = [Copy(**copy) for copy in manifest["near_copies"]]
    wrong = {
        split: _errors(found, getattr(data, split), data.names[split])
        if found.accuracy is not None
        else []
        for split in ("validation", "test")
    }
    result = {
        "name": subject.model,
        "models": models,
        "layers": target.sizes_by_layer,
        "recipe": found.recipe,
        **inspection.chosen,
        "start": plan.start,
        "reason": plan.reason,
        "effort": plan.effort,
        "notes": found.notes + plan.notes + warn(copy_notes(near_copies)),
        "copies": list(map(asdict, found.splits.copies + near_copies)),
        **{f"{s}_accuracy": 1 - len(wrong[s]) / max(len(getattr(data, s)), 1) for s in wrong},
        "already_wrong": wrong["validation"] + wrong["test"],
    }
    store_settings(plan.settings, settings_out)
    write_json(manifest_out, manifest)
    write_json(out, result)
