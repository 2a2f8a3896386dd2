"""The repair against its control and torchvision's augmentations, at the same training time."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchvision.transforms import v2

from benchmarks.speed.subjects import job_of
from fuzzgan.api.retraining import dealt
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.errors import guarded
from fuzzgan.data.images import from_picture, to_float, to_picture, to_pixels
from fuzzgan.repair.judging import errors
from fuzzgan.repair.tuning import Lesson, Tuner
from fuzzgan.report.markdown import table
from fuzzgan.report.repair_table import TITLES
from fuzzgan.steps.found import TheSuite
from fuzzgan.steps.inputs import Data, Inspected
from fuzzgan.steps.job import Job
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.mend import TheRegimen, workshop
from fuzzgan.steps.models import Target

RIVALS = {"TrivialAugmentWide": v2.TrivialAugmentWide(), "AugMix": v2.AugMix()}


def augmented(tuner: Tuner, transform: Callable[[Any], Any]) -> Lesson:
    def lesson(model: WhiteBox, images: Tensor, labels: Tensor) -> Tensor:
        pixels = [from_picture(transform(to_picture(each))) for each in to_pixels(images)]
        return tuner.plain(model, to_float(torch.stack(pixels)), labels)

    return lesson


def one_seed(job: Job, seed: int, rivals: Sequence[str]) -> dict[str, list[float]]:
    """Each model's seconds of training, and its shares of errors."""
    data, tests = dealt(job.get(Data), job.get(TheSuite))
    compute = replace(job.get(Machine), seed=seed)
    shop = workshop(job.get(TheRegimen), job.get(Inspected), data, job.get(Target), compute)
    mended, tuner = shop.mend(tests), shop.tuner
    seconds = {"before": 0, "control": mended.control.seconds, "after": mended.tuned.seconds}
    found = {
        name: [taken, *(getattr(getattr(mended.unseen, key), name).share for key in TITLES)]
        for name, taken in seconds.items()
    }
    for name in rivals:
        lesson = augmented(tuner, RIVALS[name])
        tuned = tuner.tune(name, lesson, tuner.steps_in(mended.tuned.seconds, lesson))
        failures = shop.examiner.failures(name, tuned.network)
        found[name] = [tuned.seconds, *(errors(each).share for each in failures)]
    print(f"Seed {seed}, blend {mended.blend}: {found}", file=sys.stderr)
    return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", type=Path, help="default: the pipeline's MNIST")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--rivals", nargs="*", choices=RIVALS, default=list(RIVALS))
    options = parser.parse_args()
    job = job_of(options.run)
    found = [one_seed(job, seed, options.rivals) for seed in options.seeds]
    means = {name: np.mean([each[name] for each in found], 0) for name in found[0]}

    def row(name: str) -> list[str]:
        seconds, *shares = means[name]
        ratios = means[name][1:] / means["control"][1:].clip(1e-9) - 1
        cells = (f"{share:.1%} ({ratio:+.0%})" for share, ratio in zip(shares, ratios, strict=True))
        return [name, f"{seconds:,.0f} s", *cells]

    print(table(["Errors (against the control)", "Training", *TITLES.values()], map(row, means)))


if __name__ == "__main__":
    guarded(main)
