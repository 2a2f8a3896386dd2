"""What is timed: the pipeline's MNIST, or a folder that `fuzzgan run` wrote."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute
from fuzzgan.steps.job import Job, Step
from fuzzgan.steps.runs import open_run
from stages.runner import job_for


def job_of(run: Path | None) -> Job:
    job = open_run(run, {}, {}) if run else job_for("mnist")
    # The clock would not wait for a GPU.
    general = job.general.model_copy(update={"device": "cpu"})
    return replace(job, general=general, step=Step("bench", dict, "refereed"))


def steering(target: WhiteBox, compute: Compute) -> Compute:
    """The precision in which our edit takes the target's gradients. Its rivals get the same."""
    return replace(compute, bfloat16=target.for_steering(compute) is not target)


def title_of(run: Path | None) -> str:
    return run.name if run else "LeNet-1"


@contextmanager
def copy_of(job: Job) -> Iterator[Job]:
    """For steps that write."""
    with TemporaryDirectory() as name:
        left_out = shutil.ignore_patterns("data", "suite-*")
        work = shutil.copytree(job.folders.work, Path(name) / "work", ignore=left_out)
        folders = replace(job.folders, work=work, suite=work / "suite", report=work / "report")
        yield replace(job, folders=folders, loaded={})
