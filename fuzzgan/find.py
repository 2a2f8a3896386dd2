"""The loop that joins a search, its classifier and an oracle: the paper's Algorithm 1, in batches.

A batch is aimed at the goals that were open when it began, and is then read in order. A
candidate whose goal closed earlier in the batch is dropped without counting as an attempt.
That is rejection sampling, so the suite has the distribution of the one-at-a-time algorithm.
"""

import torch
from torch import Tensor
from tqdm import tqdm

from fuzzgan.classifiers.classifier import clear_errors
from fuzzgan.core.compute import batch_size_for
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.coverage.tracker import Tracker
from fuzzgan.data.images import Images
from fuzzgan.oracle.distances import NearDuplicates
from fuzzgan.oracle.oracle import Oracle
from fuzzgan.searches.search import Search
from fuzzgan.suites.saving import Findings


def _spread(values: Tensor, rows: Tensor, size: int) -> Tensor:
    """What is known of some `rows` of a batch, for all of it."""
    return values.new_zeros(size).index_put_((rows,), values)


def _try_batch(
    search: Search, oracle: Oracle, tracker: Tracker, duplicates: NearDuplicates
) -> tuple[list[Tensor], Images] | None:
    """The columns of the batch's tests, and the finds that were not confirmed. None at the end."""
    target, criterion = search.target, tracker.criterion
    size = tracker.worth_drawing(min(tracker.settings.batch_size, batch_size_for(target.shape)))
    goals, starts = tracker.next_goals(size), search.starts(size)
    if not (size := len(starts)):
        return None
    neurons = (goals := goals[:size]) // criterion.cells
    batch = search.propose(starts, neurons, goals % criterion.cells)
    (seen,) = target.watch(batch.pixels, [criterion.signed])
    is_error = clear_errors(logits := seen.logits.cpu(), batch.labels)
    errors, place = is_error.nonzero()[:, 0], (is_error.cumsum(0) - 1).tolist()
    opinion = oracle.screen(batch[errors], starts[errors])
    confidence = _spread(opinion.confidence, errors, size)
    with duplicates.sifting(opinion.points) as (unknown, take):
        usable = _spread(opinion.passed & unknown, errors, size)
        verdicts = oracle.confirm(batch[usable], confidence[usable])
        confirmed, audited = (_spread(each, usable, size) for each in verdicts)
        found, kept = tracker.read_in_order(
            goals, criterion.read(seen), usable, confirmed, lambda row: take(place[row])
        )
    search.learn(starts, found)
    columns = (batch.pixels, batch.labels, starts, logits.argmax(1), neurons)
    confidences = target.probabilities(logits).amax(1), confidence, audited
    return [each[kept] for each in (*columns, *confidences)], batch[found & ~kept]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what had been `found`."""

    def __init__(self, found: Findings) -> None:
        self.found = found


class Failed(FuzzGANError):
    """A model or a condition failed, with what had been `found`."""

    def __init__(self, message: str, found: Findings) -> None:
        super().__init__(message)
        self.found = found


@torch.no_grad()
def find(search: Search, oracle: Oracle, tracker: Tracker, progress: bool = True) -> Findings:
    """Tests are the target's errors that the oracle confirms, with no near-duplicates."""
    duplicates, whole = NearDuplicates(oracle.distinct_radius), torch.empty(0, dtype=torch.long)
    none = Images(torch.empty(0, *search.target.shape, dtype=torch.uint8), whole)
    batches = [([none.pixels, *[whole] * 4, *[torch.empty(0)] * 3], none)]

    def findings(stopped: str) -> Findings:
        tests, doubted = zip(*batches, strict=True)
        pixels, labels, starts, predicted, neurons, sureness, confidence, audited = map(
            torch.cat, zip(*tests, strict=True)
        )
        return Findings(
            Images(pixels, labels),
            *(starts, predicted, neurons, sureness, confidence, audited),
            doubted=Images(
                *map(torch.cat, zip(*((d.pixels, d.labels) for d in doubted), strict=True))
            ),
            attempts=tracker.attempts,
            stopped=stopped,
            coverage=tracker.of_suite.total(),
            layer_coverage=tracker.of_suite.by_layer(),
            uncovered=tracker.of_suite.uncovered_neurons(),
        )

    try:
        with tqdm(
            None, "fuzz", tracker.settings.max_tests, unit=" tests", disable=not progress
        ) as bar:
            while batch := _try_batch(search, oracle, tracker, duplicates):
                batches.append(batch)
                bar.update(tracker.tests - bar.n)
                if stopped := tracker.stop_reason():
                    return findings(stopped)
    except KeyboardInterrupt:
        raise Interrupted(findings("interrupted")) from None
    except FuzzGANError as error:
        raise Failed(str(error), findings("interrupted")) from error
    return findings("attempts")
