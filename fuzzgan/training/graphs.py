"""A training step as a CUDA graph: one launch in place of hundreds of small ones."""

from collections import Counter
from collections.abc import Callable

import torch
from torch import Tensor

# (images, labels, phase) to what the step reports. For one phase it always runs the same kernels.
Step = Callable[[Tensor, Tensor, int], dict[str, Tensor]]
# Libraries and optimizers allocate on first use, which a graph cannot hold.
EAGER_STEPS = 3


class GraphedStep:
    """Runs each phase eagerly a few times, then records it once and replays it."""

    def __init__(self, step: Step) -> None:
        self._step, self._calls = step, Counter[int]()
        self._stream = torch.cuda.Stream()
        # Nothing in the pool outlives a step, so phases can share it and run in any order.
        self._pool = torch.cuda.graph_pool_handle()
        self._inputs: list[Tensor] = []
        self._graphs: dict[int, tuple[torch.cuda.CUDAGraph, dict[str, Tensor]]] = {}

    def __call__(self, images: Tensor, labels: Tensor, phase: int) -> dict[str, Tensor]:
        self._inputs = self._inputs or [torch.empty_like(images), torch.empty_like(labels)]
        images, labels = self._inputs[0].copy_(images), self._inputs[1].copy_(labels)
        self._calls[phase] += 1
        if self._calls[phase] <= EAGER_STEPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                reported = self._detached(images, labels, phase)
            torch.cuda.current_stream().wait_stream(self._stream)
        else:
            if phase not in self._graphs:
                graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(graph, self._pool, self._stream):
                    self._graphs[phase] = graph, self._detached(images, labels, phase)
            graph, reported = self._graphs[phase]
            graph.replay()
        return {key: value.clone() for key, value in reported.items()}

    def _detached(self, images: Tensor, labels: Tensor, phase: int) -> dict[str, Tensor]:
        return {key: value.detach() for key, value in self._step(images, labels, phase).items()}
