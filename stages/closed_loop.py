"""Repair the target as `fuzzgan retrain` does, and judge it on what it did not see."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_json
from fuzzgan.networks.weights import save_network
from fuzzgan.paper.retraining import ClosedLoopSettings
from fuzzgan.steps.found import TheSuite
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Out, Result
from fuzzgan.steps.machine import Resuming
from fuzzgan.steps.mend import TheRegimen, workshop
from fuzzgan.steps.models import Target
from stages.runner import run


def main(
    closed_loop: ClosedLoopSettings,
    regimen: TheRegimen,
    data: Data,
    target: Target,
    suite: TheSuite,
    compute: Resuming,
    weights: Annotated[Path, Out("weights/repaired.safetensors")],
    out: Result,
) -> None:
    # The control's steps are counted and not timed, so that the report repeats to the byte.
    regimen = replace(regimen, settings=regimen.settings.model_copy(update=dict(closed_loop)))
    mended = workshop(regimen, {}, data, target, compute).mend(suite.tests)
    save_network(mended.network, weights)
    steps = {"steps": mended.tuned.steps, "control_steps": mended.control.steps}
    write_json(out, {"unseen": asdict(mended.unseen), "blend": mended.blend, **steps})


if __name__ == "__main__":
    run(main)
