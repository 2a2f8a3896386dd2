"""A comparison's search against random conditions, and its false alarms. Prints markdown."""

import time
from argparse import ArgumentParser
from copy import deepcopy
from functools import partial
from itertools import batched, cycle
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.speed.photos import random_change
from benchmarks.speed.subjects import job_of
from benchmarks.speed.timing import shown, times
from fuzzgan.checking.suite_fit import own_input
from fuzzgan.classifiers.adapter import Adapter, UsersModel
from fuzzgan.classifiers.classifier import clear_errors, clearly_right
from fuzzgan.classifiers.heads import likely_heads
from fuzzgan.classifiers.layers import find_layers
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.classifiers.stored import few_of
from fuzzgan.classifiers.white_box import logits_of
from fuzzgan.core.errors import guarded
from fuzzgan.data.images import Images
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.oracle.originals import WhereOtherIsRight
from fuzzgan.report.markdown import percent_of, table
from fuzzgan.scoring.verdicts import CompareSettings, judge_sample
from fuzzgan.searches.conditions.pairs import UNCHANGED, draws
from fuzzgan.searches.conditions.queries import BATCH
from fuzzgan.steps.comparing import NewModel, directions, originals
from fuzzgan.steps.conditions_oracle import TheOracle
from fuzzgan.steps.conditions_search import Breaker, TheBreaker
from fuzzgan.steps.job import Setting, need_in
from fuzzgan.suites.suite import load_suite

# Of each layer's own deviation.
NOISES = (0.01, 0.03, 0.1)


def _script(breaker: Breaker, seconds: float, asks_both: bool) -> list[float]:
    """When it found each photo with a regression, under three random conditions at a time."""
    oracle, queries, random = breaker.oracle, breaker.search()[0].queries, Random(breaker.seed)
    assert isinstance(oracle, WhereOtherIsRight)
    found, started = dict[int, float](), time.perf_counter()
    rows = (row for row in cycle(breaker.pool.right.nonzero()[:, 0].tolist()) if row not in found)
    for batch in map(list, batched(rows, BATCH)):
        if time.perf_counter() - started > seconds:
            break
        pixels = queries.pixels([(row, random_change(queries.moves, random)) for row in batch])
        images, starts = Images(pixels, queries.images.labels[batch]), torch.tensor(batch)
        wrong = clear_errors(queries.target.scores(pixels), images.labels)
        if asks_both:
            wrong &= clearly_right(oracle.other.scores(pixels), images.labels)
        judge = oracle.inner if asks_both else oracle
        passed = starts[wrong][judge.screen(images[wrong], starts[wrong]).passed]
        found |= dict.fromkeys(passed.tolist(), time.perf_counter() - started)
    return list(found.values())


def race(run: Path, new: ModelSettings) -> list[list[str]]:
    """`run` is a finished comparison. Each entrant gets the time that our search takes."""
    job, suite = job_of(run), load_suite(run / "suite")
    old, settings = job.get(TheBreaker), Setting("compare", CompareSettings).value(job)
    probe, _ = few_of(old.data).on(device := old.machine.device)
    choose = partial(likely_heads, classes=[old.target.classes], name=suite.summary["output"])
    network = Adapter(load_model(new, Path(), None, device).model, own_input(suite), probe, choose)
    model = NewModel(UsersModel(network, find_layers(network, probe, None), old.data.shape), {})
    read = originals(old, model, old.machine)

    def entrant() -> tuple[Breaker, Tensor]:
        """With an oracle that has read nothing for another."""
        job.loaded.pop(need_in(TheOracle), None)
        return directions(job.get(TheBreaker), model, read, settings, None)[0]

    breaker, promise = entrant()
    search, tracker = breaker.search(None, promise)
    search.prepare()
    started = time.perf_counter()
    ours = len(breaker.run(search, tracker).causes)
    seconds = time.perf_counter() - started
    rows = [["Ours", shown(seconds), f"{ours} of {len(search.confidence)}", ""]]
    for name, asks_both in (("asking both models", True), ("asking the old only on errors", False)):
        theirs = len(_script(entrant()[0], seconds, asks_both))
        rows.append([f"Random, {name}", shown(seconds), f"{theirs}", times(ours / max(theirs, 1))])
    return rows


def alarms(run: Path, trials: int) -> list[list[str]]:
    """Of comparisons of a run's model under two draws of noise, with their own fair samples."""
    job, rows = job_of(run), []
    old, settings = job.get(TheBreaker), Setting("compare", CompareSettings).value(job)
    queries, photos, labels = old.search()[0].queries, len(old.pool.names), old.pool.images.labels
    asked = [(photo, UNCHANGED) for photo in range(photos)]
    asked += draws(range(photos), len(old.moves), settings.sample_size(photos), old.seed)
    pixels = queries.pixels([(p, () if m == UNCHANGED else ((m, LEVELS),)) for p, m in asked])
    names = {UNCHANGED: ""} | {n: move.condition.name for n, move in enumerate(old.moves)}

    def answers(noise: float) -> Any:
        for weight in (network := deepcopy(old.target.network)).parameters():
            weight.data += noise * weight.std(correction=0) * torch.randn_like(weight)
        return logits_of(network, pixels).argmax(1).numpy()

    for noise in NOISES:
        raised, differing = [], []
        with old.machine.seeded():
            for _ in range(trials):
                sample = np.column_stack([asked, answers(noise), answers(noise)])
                found = judge_sample(sample, labels.numpy(), names, old.data.classes, settings)
                raised.append(any(part.is_alarm for part in found.parts))
                differing.append(np.mean(sample[:, 2] != sample[:, 3]))
        shares = (
            percent_of(float(np.mean(x)), n) for x, n in ((differing, len(asked)), (raised, trials))
        )
        rows.append([f"{noise:.0%}", *shares])
    return rows


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.compare", description=__doc__)
    parser.add_argument("run", type=Path, help="a comparison; for alarms, any run by conditions")
    parser.add_argument("--new-model", help="that of the comparison, to race on it")
    parser.add_argument("--new-weights")
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    if options.new_model:
        new = ModelSettings(model=options.new_model, weights=options.new_weights)
        print(table(("Search", "Time", "Regressions", "Ours finds"), race(options.run, new)))
    else:
        header = ("Noise", "Answers that differ", "Comparisons with any alarm")
        print(table(header, alarms(options.run, options.trials)))


if __name__ == "__main__":
    guarded(main)
