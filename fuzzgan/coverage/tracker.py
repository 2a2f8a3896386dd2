"""The paper's neuron tracker, for any criterion, with the limits that make the loop end."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np
import torch
from pydantic import model_validator
from torch import Tensor

from fuzzgan.core.settings import Count, CountOrZero, Section, Share
from fuzzgan.coverage.criterion import Criterion

FIRST_BATCH = 16


class FuzzSettings(Section):
    desired_coverage: Share
    min_tests: CountOrZero
    max_tests: Count
    max_attempts: Count
    patience: Count | None
    attempts_per_neuron: Count
    batch_size: Count

    def of_size(self, tests: int, attempts: int) -> Self:
        return self.model_copy(
            update={"min_tests": tests, "max_tests": tests, "max_attempts": attempts}
        )

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if self.min_tests > self.max_tests:
            raise ValueError(f"min_tests ({self.min_tests}) is above max_tests ({self.max_tests})")
        return self


class Tracker:
    """With `only_gains`, a fault is kept only if it raises the coverage.

    Unless the search `aims` at neurons, no goal is ever singled out.

    The search aims by `criterion`, which counts every find, so that the auditor guides nothing.
    `of_suite` counts those that the auditor confirms, and with `tests` decides only when to stop.
    """

    def __init__(
        self,
        criterion: Criterion,
        settings: FuzzSettings,
        only_gains: bool = False,
        aims: bool = True,
    ) -> None:
        self.criterion, self.settings, self.only_gains = criterion, settings, only_gains
        self.of_suite = deepcopy(criterion)
        self.tries = np.full(len(criterion.covered), 0 if aims else settings.attempts_per_neuron)
        self.tests = self.attempts = self._fruitless = 0
        self._aiming = True

    def _is_open(self, goals: int | slice) -> Any:
        limit = self.settings.attempts_per_neuron
        return ~self.criterion.covered[goals] & (self.tries[goals] < limit)

    def worth_drawing(self, most: int) -> int:
        """A batch's size. A candidate is wasted if the loop ends or its goal closes before it."""
        limits, tries = self.settings, self.tries[self._is_open(slice(None))]
        most = min(most, limits.max_attempts - self.attempts)
        if not len(tries):
            return most
        # The first tests cover many goals at once.
        tries_left = int((limits.attempts_per_neuron - tries).sum())
        return min(most, tries_left, FIRST_BATCH + self.attempts)

    def next_goals(self, count: int) -> Tensor:
        """From the uncovered goals that have attempts left; when there are none, from all."""
        wanted = self._is_open(slice(None))
        self._aiming = bool(wanted.any())
        pool = torch.from_numpy(wanted if self._aiming else ~wanted).nonzero()[:, 0]
        return pool[torch.randint(len(pool), (count,))]

    def stop_reason(self) -> str | None:
        limits = self.settings
        enough = self.only_gains or self.tests >= limits.min_tests
        if enough and self.of_suite.reaches(limits.desired_coverage):
            return "coverage"
        if self.tests >= limits.max_tests:
            return "size"
        if limits.patience and self._fruitless >= limits.patience:
            return "patience"
        return "attempts" if self.attempts >= limits.max_attempts else None

    def _wants(self, criterion: Criterion, row: Tensor) -> bool:
        return not self.only_gains or criterion.gains(row)

    def read_in_order(
        self,
        goals: Tensor,
        rows: Tensor,
        usable: Tensor,
        confirmed: Tensor,
        is_new: Callable[[int], bool],
    ) -> tuple[Tensor, Tensor]:
        """Lines 14 to 17 of the algorithm for each candidate: which are finds, and which tests.

        `is_new` is asked last, and only of what is a find if it says yes.
        """
        wanted, sure = usable.numpy(), confirmed.numpy()
        found, kept = np.zeros((2, len(goals)), bool)
        for index, goal in enumerate(goals.tolist()):
            if self._aiming and not self._is_open(goal):
                continue
            if self.stop_reason():
                break
            self.attempts += 1
            self._fruitless += 1
            self.tries[goal] += 1
            if not (wanted[index] and self._wants(self.criterion, rows[index]) and is_new(index)):
                continue
            found[index] = True
            self.criterion.add(rows[index : index + 1])
            if sure[index] and self._wants(self.of_suite, rows[index]):
                kept[index] = True
                self.of_suite.add(rows[index : index + 1])
                self.tests, self._fruitless = self.tests + 1, 0
        return torch.from_numpy(found), torch.from_numpy(kept)
