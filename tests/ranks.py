"""What each process does under torchrun in test_distributed.py. It writes what it saw."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import torch

from fuzzgan.core.devices import join_torchrun
from fuzzgan.core.files import write_json
from fuzzgan.core.settings import general_settings, read_params
from fuzzgan.paper.params import check_params
from fuzzgan.training import loop
from fuzzgan.training.batches import Batches
from fuzzgan.training.descent import Descent
from tests.making import stripes_dataset
from tests.trainers import outcome, trainers_for


def fit_a_line(compute):
    """With no noise or normalisation, several ranks must do just what one does."""
    with compute.seeded():
        line = torch.nn.Linear(3 * 8 * 8, 1)
    descend, seen = Descent({line: 0.01}, compute), []

    def step(images, labels, _):
        seen.append({"images": images.sum((1, 2, 3)).tolist(), "noise": torch.rand(()).item()})
        descend(loss := (line(images.flatten(1))[:, 0] - labels).square().mean())
        return {"loss": loss}

    schedule = loop.Schedule(Batches(stripes_dataset((3, 8, 8)).train, 10, compute), 5)
    curves = loop.train("", step, schedule, [line, descend], compute)
    return {"weights": line.weight[0].tolist(), "seen": seen, "losses": [p["loss"] for p in curves]}


def interrupted(trainer, compute):
    """The outcome after a stop at the fourth step, and every step number that was started."""
    started = []

    def numbers(steps, *_, **__):
        for number in steps:
            started.append(number)
            if len(started) == 4:
                raise InterruptedError
            yield number

    loop.tqdm = numbers
    with suppress(InterruptedError):
        trainer(compute)
    return outcome(trainer(compute)), list(started)


def main(folder):
    params = read_params(folder / "params.yaml")
    compute, loop.CHECKPOINT_SECONDS = join_torchrun(general_settings(params)), 0
    report = {"line": fit_a_line(compute)}
    for subject, settings in check_params(params).items():
        for name, trainer in trainers_for(stripes_dataset((3, 32, 32)), settings).items():
            # A folder for each rank: resuming must not rely on the others reading the file.
            checkpoint = folder / f"rank{compute.rank}" / f"{subject}-{name}.pt"
            whole = outcome(trainer(compute))
            resumed, started = interrupted(trainer, replace(compute, checkpoint=checkpoint))
            report[f"{subject} {name}"] = {"whole": whole, "resumed": resumed, "started": started}
    write_json(folder / f"{compute.rank}.json", report)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
