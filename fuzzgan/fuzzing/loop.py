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
from fuzzgan.target.adapter import probabilities
from fuzzgan.validity.distances import NearDuplicates
from fuzzgan.validity.judge import Judge

# Float32 sums change a little with the batch size. A closer call might not fail again.
MIN_ERROR_MARGIN = 1e-3
MIN_RELATIVE_MARGIN = 1e-5
MIN_JUDGE_MARGIN = 1e-4


@dataclass(frozen=True)
class Findings:
    """The tests in the order found, with each one's start, and their coverage.

    `doubted` are the finds that the auditor kept out. Its confidence is NaN if it was not asked.
    """

    tests: Images
    starts: Tensor
    predicted: Tensor
    neurons: Tensor
    target_confidence: Tensor
    referee_confidence: Tensor
    auditor_confidence: Tensor
    doubted: Images
    attempts: int
    stopped: str
    coverage: float
    layer_coverage: list[float]
    uncovered: Tensor


def _clear_errors(logits: Tensor, labels: Tensor) -> Tensor:
    lead = logits.amax(1) - logits.gather(1, labels[:, None])[:, 0]
    return lead > (MIN_RELATIVE_MARGIN * logits.abs().amax(1)).clamp_min(MIN_ERROR_MARGIN)


def _audit(
    auditor: Judge | None, batch: Images, usable: Tensor, referees_lead: Tensor
) -> tuple[Tensor, Tensor]:
    """Its confidence, and which images both judges would pass in any other batch too."""
    confidence = torch.full((len(batch),), torch.nan)
    if auditor is None:
        return confidence, usable
    confidence[usable] = auditor.confidence(batch[usable])
    lead = torch.minimum(confidence - auditor.threshold, referees_lead)
    return confidence, lead > MIN_JUDGE_MARGIN


@torch.no_grad()
def fuzz(
    method: Method,
    referee: Judge,
    distinct_radius: float,
    tracker: Tracker,
    auditor: Judge | None = None,
    progress: bool = True,
) -> Findings:
    """With an `auditor`, only confirmed faults are tests."""
    target, criterion, settings = method.target, tracker.criterion, tracker.settings
    most = min(settings.batch_size, batch_size_for(target.shape))
    duplicates = NearDuplicates(distinct_radius)
    rows: list[tuple[Tensor, ...]] = []
    doubted: list[tuple[Tensor, Tensor]] = []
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
            audited, confirmed = _audit(auditor, batch, usable, confidence - referee.threshold)
            found, kept = tracker.read_in_order(
                goals, usable, confirmed, near, criterion.read(seen)
            )
            if method.refereed:
                duplicates.kept.add(points[found[errors]])
            sureness, predicted = probabilities(target.network, logits).amax(1), logits.argmax(1)
            columns = (batch.pixels, batch.labels, starts, predicted, neurons)
            rows.append(tuple(each[kept] for each in (*columns, sureness, confidence, audited)))
            doubted.append((batch.pixels[found & ~kept], batch.labels[found & ~kept]))
            bar.update(int(kept.sum()))
            stopped = tracker.stop_reason()
    pixels, labels, starts, predicted, neurons, sureness, confidence, audited = map(
        torch.cat, zip(*rows, strict=True)
    )
    return Findings(
        Images(pixels, labels),
        *(starts, predicted, neurons, sureness, confidence, audited),
        doubted=Images(*map(torch.cat, zip(*doubted, strict=True))),
        attempts=tracker.attempts,
        stopped=stopped,
        coverage=tracker.of_suite.total(),
        layer_coverage=tracker.of_suite.by_layer(),
        uncovered=tracker.of_suite.uncovered_neurons(),
    )
