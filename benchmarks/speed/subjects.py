"""What is timed: the pipeline's MNIST, or a folder that `fuzzgan run` wrote."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzzgan.compute import Compute
from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.workflow.fuzz import Fuzzer
from fuzzgan.workflow.methods import for_steering
from fuzzgan.workflow.runs import open_run
from fuzzgan.workflow.stage import Stage
from stages.runner import stage_for


def stage_of(run: Path | None) -> Stage:
    stage = open_run(run, {}, {}) if run else stage_for("bench", "mnist")
    # The clock would not wait for a GPU.
    stage.general = stage.general.model_copy(update={"device": "cpu"})
    return stage.at("bench", "refereed")


def fuzzer_of(stage: Stage) -> Fuzzer:
    return Fuzzer(stage, stage.settings("coverage", CoverageSettings))


def steering(fuzzer: Fuzzer) -> Compute:
    """The precision in which our edit takes the target's gradients. Its rivals get the same."""
    reduced = for_steering(fuzzer.stage, fuzzer.target, fuzzer.compute) is not fuzzer.target
    return replace(fuzzer.compute, bfloat16=reduced)


def title_of(run: Path | None) -> str:
    return run.name if run else "LeNet-1"


@contextmanager
def copy_of(stage: Stage) -> Iterator[Stage]:
    """For steps that write. It is laid out as a run."""
    with TemporaryDirectory() as name:
        left_out = shutil.ignore_patterns("data", "suite-*")
        work = shutil.copytree(stage.folder, Path(name) / "work", ignore=left_out)
        yield replace(stage, folder=work, run_folder=Path(name))
