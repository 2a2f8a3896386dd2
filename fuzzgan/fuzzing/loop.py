"""Algorithm 1, in batches.

A batch is aimed at the neurons that were open when it began, and is then read in order. A
candidate whose neuron closed earlier in the batch is dropped without counting as an attempt.
That is rejection sampling, so the suite has the distribution of the one-at-a-time algorithm.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from fuzzgan.coverage.neuron_coverage import activated
from fuzzgan.data.images import Images, to_float
from fuzzgan.fuzzing.methods import Method
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.validity.distances import NearDuplicates
from fuzzgan.validity.judge import Judge

# Float32 sums change a little with the batch size. A closer call might not fail again.
MIN_ERROR_MARGIN = 1e-3


@dataclass(frozen=True)
class Findings:
    """The tests in the order found. `active` is bool (tests, neurons)."""

    tests: Images
    predicted: Tensor
    neurons: Tensor
    confidence: Tensor
    active: Tensor
    attempts: int
    stopped: str


class Tracker:
    """The paper's neuron tracker, with the limits that make the loop end."""

    def __init__(self, neurons: int, settings: FuzzSettings) -> None:
        self.settings = settings
        self.covered = np.zeros(neurons, bool)
        self.tries = np.zeros(neurons, int)
        self.tests = self.attempts = 0

    def open_neurons(self) -> Tensor:
        """Uncovered neurons that have attempts left; when there are none, every neuron."""
        wanted = ~self.covered & (self.tries < self.settings.attempts_per_neuron)
        return torch.from_numpy(wanted if wanted.any() else ~wanted).nonzero()[:, 0]

    def is_open(self, neuron: int) -> bool:
        return not self.covered[neuron] and self.tries[neuron] < self.settings.attempts_per_neuron

    def stop_reason(self) -> str | None:
        limits = self.settings
        if self.tests >= limits.min_tests and self.covered.mean() >= limits.desired_coverage:
            return "coverage"
        if self.tests >= limits.max_tests:
            return "size"
        return "attempts" if self.attempts >= limits.max_attempts else None


@torch.no_grad()
def fuzz(
    method: Method,
    referee: Judge,
    distinct_radius: float,
    threshold: float,
    settings: FuzzSettings,
    progress: bool = True,
) -> Findings:
    target = method.target
    tracker = Tracker(target.neurons, settings)
    duplicates = NearDuplicates(distinct_radius)
    found: list[tuple[Tensor, ...]] = []
    stopped = None
    with tqdm(total=settings.max_tests, desc="fuzz", unit=" tests", disable=not progress) as bar:
        while not stopped:
            pool = tracker.open_neurons()
            aiming = tracker.is_open(int(pool[0]))
            neurons = pool[torch.randint(len(pool), (settings.batch_size,))]
            batch = method.candidates(neurons)
            seen = target.observe(to_float(batch.pixels, target.device))
            best, predicted = seen.logits.cpu().max(1)
            intended = seen.logits.cpu().gather(1, batch.labels[:, None])[:, 0]
            active = activated(seen.scaled(), threshold).cpu()
            usable = best - intended > MIN_ERROR_MARGIN
            confidence = torch.zeros(len(batch))
            confidence[usable] = referee.confidence(batch[usable])
            near = torch.zeros(len(batch), len(batch), dtype=torch.bool)
            if method.refereed:
                usable &= confidence > referee.threshold
                passed = usable.nonzero()[:, 0]
                points = referee.points(batch.pixels[passed])
                known, near[passed[:, None], passed] = duplicates.conflicts(points)
                usable[passed] = ~known
            kept = _read_in_order(tracker, aiming, neurons, usable, near, active)
            if method.refereed:
                duplicates.remember(points[torch.isin(passed, kept)])
            columns = (batch.pixels, batch.labels, predicted, neurons, confidence, active)
            found.append(tuple(column[kept] for column in columns))
            bar.update(len(kept))
            stopped = tracker.stop_reason()
    pixels, labels, predicted, neurons, confidence, active = map(
        torch.cat, zip(*found, strict=True)
    )
    tests = Images(pixels, labels)
    return Findings(tests, predicted, neurons, confidence, active, tracker.attempts, stopped)


def _read_in_order(
    tracker: Tracker, aiming: bool, neurons: Tensor, usable: Tensor, near: Tensor, active: Tensor
) -> Tensor:
    """Lines 14 to 17 of the algorithm for each candidate. Returns the indices kept."""
    wanted, neighbours, activates = usable.numpy().copy(), near.numpy(), active.numpy()
    kept = []
    for index, neuron in enumerate(neurons.tolist()):
        if aiming and not tracker.is_open(neuron):
            continue
        if tracker.stop_reason():
            break
        tracker.attempts += 1
        tracker.tries[neuron] += 1
        if wanted[index]:
            kept.append(index)
            wanted &= ~neighbours[index]
            tracker.covered |= activates[index]
            tracker.tests += 1
    return torch.tensor(kept, dtype=torch.long)
