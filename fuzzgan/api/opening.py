"""Opening a finished run."""

import os
from dataclasses import replace
from pathlib import Path

from fuzzgan.api.arguments import Conditions, Place, Settings, listed, only
from fuzzgan.checking.conditions import read_choices
from fuzzgan.classifiers.loading import ModelObject
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import General, split_changes, under_torchrun
from fuzzgan.steps.inputs import Inspected
from fuzzgan.steps.job import Job
from fuzzgan.steps.runs import open_run


def opened(
    folder: Place,
    model: ModelObject | str | None,
    referee: ModelObject | str | None,
    settings: Settings,
    *sections: str,
    conditions: Conditions = (),
    computes: bool = True,
) -> Job:
    """A finished run, in which `settings` may change the general keys and these `sections`."""
    if computes and under_torchrun() and int(os.environ["WORLD_SIZE"]) > 1:
        raise FuzzGANError("Only `run` and `compare` are shared. Start this without torchrun.")
    general, changes = split_changes(dict(settings or {}), General)
    if trained := [key for key in general if key.startswith("lambda")]:
        raise FuzzGANError(f"{trained[0]} cannot be set here: the run has trained with its own.")
    chosen, objects = read_choices(listed(conditions))
    job = open_run(
        Path(folder), general, {"target": model, "referee": referee, "conditions": objects}
    )
    return replace(job, changes=only(changes, *sections) | chosen)


def is_by_conditions(job: Job) -> bool:
    return bool(job.get(Inspected).get("search") == "conditions")


def of_one_model(job: Job) -> Job:
    if "new" in job.get(Inspected):
        raise FuzzGANError(
            "That run is a comparison of two models. Start a `run` for one of them. To retrain "
            "it on these regressions, give `retrain` that run and --suite."
        )
    return job
