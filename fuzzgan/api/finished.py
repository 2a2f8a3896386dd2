"""What a finished run gives: more tests, and a repaired model."""

from pathlib import Path
from typing import Any

from torch import nn

from fuzzgan.api.arguments import Place, Places, Settings, entry_point, only, paths
from fuzzgan.errors import FuzzGANError
from fuzzgan.files import require_vacant, require_writable
from fuzzgan.params import split_changes
from fuzzgan.settings import (
    General,
    changed,
    validate,
)
from fuzzgan.training.settings import RetrainSettings
from fuzzgan.workflow.more import Fuzzed, fuzz_more
from fuzzgan.workflow.repair import Repair, repair
from fuzzgan.workflow.runs import open_run
from fuzzgan.workflow.stage import Stage


def _open(
    folder: Place,
    model: nn.Module | str | None,
    referee: nn.Module | str | None,
    settings: Settings,
) -> tuple[Stage, dict[str, Any]]:
    general, changes = split_changes(dict(settings or {}), General)
    if trained := [key for key in general if key.startswith("lambda")]:
        raise FuzzGANError(f"{trained[0]} cannot be set here: the run has trained with its own.")
    given = {k: v for k, v in {"target": model, "referee": referee}.items() if v is not None}
    return open_run(Path(folder), general, given), changes


@entry_point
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
    require_writable(Path(out))
    stage, changes = _open(run, model, referee, settings)
    return fuzz_more(stage, Path(out), count, only(changes, "fuzz", "coverage"))


@entry_point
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
    if Path(out).suffix != ".safetensors" or Path(out).exists(follow_symlinks=False):
        raise FuzzGANError(f"{out} should be a new file whose name ends in .safetensors.")
    require_writable(Path(out))
    stage, changes = _open(run, model, referee, settings)
    usual = {"retrain": stage.settings("retrain", RetrainSettings).model_dump()}
    chosen = validate(
        RetrainSettings, changed(usual, only(changes, "retrain"))["retrain"], "retrain"
    )
    folder = Path(suite) if suite else stage.suite("refereed")
    return repair(stage, folder, paths(wrong_labels), Path(out), chosen)
