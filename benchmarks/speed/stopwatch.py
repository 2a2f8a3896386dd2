"""The time that a process spends inside networks' forward and backward passes."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch

PASSES = (
    (torch.nn.Module, "__call__"),
    (torch.autograd, "backward"),
    (torch.autograd, "grad"),
)


class Stopwatch:
    def __init__(self) -> None:
        self.seconds, self._inside = 0.0, False

    def _timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **options: Any) -> Any:
            if self._inside:
                return function(*arguments, **options)
            self._inside, started = True, time.perf_counter()
            try:
                return function(*arguments, **options)
            finally:
                self._inside = False
                self.seconds += time.perf_counter() - started

        return timed

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as patches:
            for owner, name in PASSES:
                patches.enter_context(patch.object(owner, name, self._timed(getattr(owner, name))))
            yield
