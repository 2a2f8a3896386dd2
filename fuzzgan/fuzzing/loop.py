"""Algorithm 1, in batches.

A batch is aimed at the goals that were open when it began, and is then read in order. A
candidate whose goal closed earlier in the batch is dropped without counting as an attempt.
That is rejection sampling, so the suite has the distribution of the one-at-a-time algorithm.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from tqdm import tqdm

from fuzzgan.compute import batch_size_for
from fuzzgan.data.images import Images, to_float
from fuzzgan.fuzzing.methods import Method
from fuzzgan.fuzzing.tracker import Tracker
from fuzzgan.validity.distances import NearDuplicates
from fuzzgan.validity.judge import Judge

# Float32 sums change a little with the batch size. A closer call might not fail again.
MIN_ERROR_MARGIN = 1e-3
MIN_RELATIVE_MARGIN = 1e-5


@dataclass(frozen=True)
class Findings:
    """The tests in the order found, with each one's start, and the criterion's final state."""

    tests: Images
    starts: Tensor
    predicted: Tensor
    neurons: Tensor
    target_confidence: Tensor
    referee_confidence: Tensor
    attempts: int
    stopped: str
    coverage: float
    layer_coverage: list[float]
    uncovered: Tensor


def _clear_errors(logits: Tensor, labels: Tensor) -> Tensor:
    lead = logits.amax(1) - logits.gather(1, labels[:, None])[:, 0]
    return lead > (MIN_RELATIVE_MARGIN * logits.abs().amax(1)).clamp_min(MIN_ERROR_MARGIN)


@torch.no_grad()
def fuzz(
    method: Method, referee: Judge, distinct_radius: float, tracker: Tracker, progress: bool = True
) -> Findings:
    target, criterion, settings = method.target, tracker.criterion, tracker.settings
    most = min(settings.batch_size, batch_size_for(target.shape))
    duplicates = NearDuplicates(distinct_radius)
    found: list[tuple[Tensor, ...]] = []
    stopped = None
    with tqdm(total=settings.max_tests, desc="fuzz", unit=" tests", disable=not progress) as bar:
        while not stopped:
            goals = tracker.next_goals(size := tracker.worth_drawing(most))
            neurons, starts = goals // criterion.cells, method.starts(size)
            batch = method.drawn(starts, neurons, goals % criterion.cells)
            seen = target.observe(to_float(batch.pixels, target.device), criterion.signed)
            usable = _clear_errors(logits := seen.logits.cpu(), batch.labels)
            errors = usable.nonzero()[:, 0]
            confidence = torch.zeros(size)
            confidence[errors], points = referee.examine(batch[errors])
            near = torch.zeros(size, size, dtype=torch.bool)
            if method.refereed:
                known, near[errors[:, None], errors] = duplicates.conflicts(points)
                usable[errors] = ~known & (confidence[errors] > referee.threshold)
            kept = tracker.read_in_order(goals, usable, near, criterion.read(seen))
            if method.refereed:
                duplicates.kept.add(points[torch.isin(errors, kept)])
            sureness, predicted = logits.softmax(1).amax(1), logits.argmax(1)
            columns = (batch.pixels, batch.labels, starts, predicted, neurons, sureness, confidence)
            found.append(tuple(column[kept] for column in columns))
            bar.update(len(kept))
            stopped = tracker.stop_reason()
    pixels, labels, starts, predicted, neurons, sureness, confidence = map(
        torch.cat, zip(*found, strict=True)
    )
    return Findings(
        Images(pixels, labels),
        *(starts, predicted, neurons, sureness, confidence),
        attempts=tracker.attempts,
        stopped=stopped,
        coverage=criterion.total(),
        layer_coverage=criterion.by_layer(),
        uncovered=criterion.uncovered_neurons(),
    )
