"""Learning which conditions cost a photo its lead, and choosing what to try next.

A lead is the label's logit less a rival class's. Each move takes some of it, and moves add up. A
move's effect has a part that all photos share, one for each pair of label and rival, and one of
the photo's own, which has a Gaussian posterior. The next query is the likeliest to end a lead.
"""

from collections import deque
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

from fuzzgan.core.settings import Count, Positive, Section, Weight

Array = NDArray[Any]
MAX_PARTS = 3
# Combinations are formed among this many of a photo's most promising moves.
SHORTLIST = 10
# The shared parts are fitted anew when the evidence has grown by this factor, to its latest part.
REFIT_GROWTH, MAX_EVIDENCE = 1.25, 12_000


class LearnerSettings(Section):
    rivals: Count
    interaction: Positive
    fragility: Weight
    pair_prior: Positive


def _ridge(features: Array, values: Array, prior: float) -> Array:
    gram = features.T @ features + prior * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ values)


class Learner:
    """`conditions` gives each move's condition: no two moves of one are combined.

    It works on one block of photos at a time, and keeps what they share for the next.
    """

    def __init__(self, conditions: Sequence[int], settings: LearnerSettings, seed: int) -> None:
        self.settings, self._conditions = settings, np.array(conditions)
        self._moves, self._random = len(conditions), np.random.default_rng(seed)
        places = range(shortlist := min(SHORTLIST, self._moves))
        chosen = [c for n in range(1, MAX_PARTS + 1) for c in combinations(places, n)]
        self._subsets = np.array([np.isin(np.arange(shortlist), each) for each in chosen], float)
        self._keys = self._random.integers(1, 1 << 50, self._moves).astype(float)
        self._evidence: deque[tuple[Array, Array, Array, Array]] = deque(maxlen=MAX_EVIDENCE)
        self._seen = self._fitted = 0
        self._unit = 0.0

    def start(self, leads: Array, pairs: Array) -> None:
        """For a block: each photo's `leads` (N, rivals), and a number for each label and rival."""
        self._unit = self._unit or max(float(np.median(leads[:, 0])), 1e-6)
        self._leads, self._pairs, (count, rivals) = leads / self._unit, pairs, leads.shape
        self._gram = np.zeros((count, self._moves, self._moves))
        self._moments = np.zeros((count, self._moves, rivals))
        self._tried: list[list[float]] = [[] for _ in range(count)]
        self._avoided = np.zeros((count, self._moves), bool)
        self._whims = 0.01 * self._random.standard_normal((count, self._moves, 1))
        self.log_chances, self._best = np.zeros(count), np.zeros((count, self._moves), bool)
        self._refit()

    def observe(self, photos: Array, strengths: Array, leads: Array) -> None:
        """`strengths` (n, moves) are shares of the bounds, and `leads` what they left."""
        for photo, moves, left in zip(photos, strengths, leads / self._unit, strict=True):
            loss, weight = self._leads[photo] - left, 1 / moves.sum() ** 2
            self._gram[photo] += weight * np.outer(moves, moves)
            self._moments[photo] += weight * np.outer(moves, loss)
            self._tried[photo].append(moves @ self._keys)
            self._evidence.append((moves, loss, self._leads[photo], self._pairs[photo]))
        self._seen += len(photos)
        if self._seen >= REFIT_GROWTH * self._fitted:
            self._refit()
        else:
            self._choose(np.unique(photos))

    def avoid(self, photo: int, move: int) -> None:
        """Another fault with that move would shrink to one that the oracle has refused."""
        self._avoided[photo, move] = True
        self._choose(np.array([photo]))

    def best(self, photo: int) -> list[int]:
        return list(np.flatnonzero(self._best[photo]).tolist())

    def costliest(self) -> list[int]:
        """The moves, by how much of a lead they take or may take."""
        return list(np.argsort(-self._shared.mean((0, 2)) - np.sqrt(self._variances)).tolist())

    def _refit(self) -> None:
        count, rivals = self._leads.shape
        self._shared = np.zeros((count, self._moves, rivals)) + self._whims
        self._variances, self._fitted = np.full(self._moves, 0.05), self._seen
        if self._evidence:
            moves, *others = map(np.array, zip(*self._evidence, strict=True))
            losses, leads, pairs = (each.ravel() for each in others)
            moves = moves.repeat(rivals, 0)
            features = np.hstack([moves, moves * leads[:, None]])
            weights = _ridge(features, losses, 2 * rivals)
            fixed, by_lead = weights.reshape(2, -1, 1)
            self._shared += fixed + by_lead * self._leads[:, None]
            self._fit_pairs(moves, rest := losses - features @ weights, pairs)
            usual = (rest**2).sum() / (moves**2).sum() + 1e-6
            excess = _ridge(moves**2, rest**2 - usual * (moves**2).sum(1), 10 * rivals)
            self._variances = np.maximum(usual + excess, usual / 10)
        self._choose(np.arange(count))

    def _fit_pairs(self, moves: Array, losses: Array, pairs: Array) -> None:
        values, counts = np.unique(self._pairs, return_counts=True)
        for pair in values[counts > 1]:  # For a lone photo, it would be the photo's own part.
            rows, (photos, rivals) = pairs == pair, np.nonzero(self._pairs == pair)
            effect = _ridge(moves[rows], losses[rows], self.settings.pair_prior)
            self._shared[photos, :, rivals] += effect

    def _choose(self, photos: Array) -> None:
        """Each photo's best combination that is still untried, and its chance."""
        settings, shared, gram = self.settings, self._shared[photos], self._gram[photos]
        # Some photos are more fragile under every move.
        usual = shared[:, :, :1]
        prior = np.diag(self._variances) + settings.fragility * usual * usual.mT
        noise = settings.interaction * self._variances.mean()
        covariance = np.linalg.inv(np.linalg.inv(prior) + gram / noise)
        means = shared + covariance @ (self._moments[photos] - gram @ shared) / noise
        spread = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
        promise = ((means + spread[..., None]) / self._leads[photos, None].clip(1e-3)).max(2)
        promise[self._avoided[photos]] = -np.inf
        top, each = np.argsort(-promise)[:, :SHORTLIST], np.arange(len(photos))[:, None]
        subsets, among = self._subsets, (each[..., None], top[..., None], top[:, None])
        variance = ((subsets @ covariance[among]) * subsets).sum(2) + noise * subsets.sum(1) ** 2
        beyond = (subsets @ means[each, top] - self._leads[photos, None]).max(2)
        scores = beyond / np.sqrt(variance)
        kinds = self._conditions[top]
        clashes = ((subsets @ (kinds[..., None] == kinds[:, None])) * subsets).sum(2)
        clashes += self._avoided[photos[:, None], top] @ subsets.T
        scores[clashes > subsets.sum(1)] = -np.inf
        for row, (photo, keys) in enumerate(zip(photos, self._keys[top] @ subsets.T, strict=True)):
            scores[row, (keys[:, None] == self._tried[photo]).any(1)] = -np.inf
        self.log_chances[photos], self._best[photos] = log_ndtr(scores.max(1)), False
        self._best[photos[:, None], top] = subsets[scores.argmax(1)] > 0
