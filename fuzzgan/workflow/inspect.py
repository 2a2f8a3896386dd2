"""Check a user's model and data, choose a recipe, and store all that later steps need."""

from dataclasses import asdict, dataclass
from typing import Any

from fuzzgan.data.images import Images
from fuzzgan.data.own_store import image_names, load_images, store_images
from fuzzgan.data.splits import Copy
from fuzzgan.devices import set_up
from fuzzgan.errors import warn
from fuzzgan.files import write_bytes, write_json
from fuzzgan.networks.weights import serialise
from fuzzgan.own.data_notes import copy_notes
from fuzzgan.own.examination import Examination, examine
from fuzzgan.own.recipes import Plan, make_plan
from fuzzgan.own.settings import OwnSubject, Policy
from fuzzgan.params import own_policy, split_changes
from fuzzgan.workflow.own_models import describe_model, own_weights
from fuzzgan.workflow.stage import Stage


@dataclass(frozen=True)
class Inspection:
    found: Examination
    plan: Plan


def inspect(stage: Stage, subject: OwnSubject, params: dict[str, Any]) -> Inspection:
    """Writes nothing."""
    for_policy, for_recipe = split_changes(subject.set, Policy)
    policy, compute = own_policy(params, stage.budget, for_policy), set_up(stage.general)
    with compute.seeded():
        found = examine(subject, policy, stage.root, stage.given, compute)
        return Inspection(found, make_plan(found, policy, params, stage.budget, for_recipe))


def _errors(found: Examination, images: Images, names: list[str]) -> list[dict[str, str]]:
    answers = zip(
        names, images.labels.tolist(), found.target.predict(images.pixels).tolist(), strict=True
    )
    return [
        {"image": name, "label": found.classes[label], "predicted": found.classes[answer]}
        for name, label, answer in answers
        if label != answer
    ]


def inspect_step(stage: Stage, inspection: Inspection) -> None:
    found, plan = inspection.found, inspection.plan
    subject, target = found.subject, found.target
    manifest = store_images(stage.data_folder, found.splits, target.shape, found.framing)
    data, models = load_images(stage.data_folder, manifest), {}
    for name, settings, network in (
        ("target", subject, found.network),
        ("referee", subject.referee, found.referee),
    ):
        if settings and network is not None:
            write_bytes(own_weights(stage, name), serialise(network.model))
            models[name] = describe_model(settings, network, data)
    models["target"] |= {
        "framing": found.framing.model_dump(),
        "weights_key": found.weights_key,
        "channel_axes": target.channel_axes,
    }
    near_copies = [Copy(**copy) for copy in manifest["near_copies"]]
    wrong = {
        split: _errors(found, getattr(data, split), image_names(stage.data_folder, manifest, split))
        for split in ("validation", "test")
    }
    result = {
        "name": subject.model,
        "models": models,
        "layers": target.sizes_by_layer,
        "recipe": plan.recipe,
        "start": plan.start,
        "reason": plan.reason,
        "effort": plan.effort,
        "notes": found.notes + warn(copy_notes(near_copies)),
        "copies": list(map(asdict, found.splits.copies + near_copies)),
        **{f"{s}_accuracy": 1 - len(wrong[s]) / len(getattr(data, s)) for s in wrong},
        "already_wrong": wrong["validation"] + wrong["test"],
    }
    stage.store_settings(plan.settings.model_dump())
    write_json(stage.manifest, manifest)
    write_json(stage.result("inspect"), result)
