"""What the `refereed` edit aims for: an error, and a neuron."""

from collections.abc import Collection
from functools import partial

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.classifier import Observation
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.coverage.neuron_coverage import activated
from fuzzgan.searches.hinges import error_hinge, interval_hinge, neuron_hinge
from fuzzgan.searches.refereed.one_pass import OnePassEditor
from fuzzgan.searches.refereed.settings import RareSettings, RefereedSettings

STEERING_STEPS = 3


def rare_neurons(
    target: WhiteBox, real: Tensor, threshold: float, settings: RareSettings
) -> list[str]:
    """The neurons that real images seldom activate. They decide how fast coverage grows."""
    sample = real[: settings.images]
    counts = torch.zeros(target.neurons)
    for seen in target.stream(sample):
        counts += activated(seen.scaled(), threshold).sum(0).cpu()
    seldom = (counts / len(sample) < settings.below).tolist()
    return [name for name, rare in zip(target.neuron_names, seldom, strict=True) if rare]


class Aim:
    """The error and neuron terms. They need only the target, so they also steer the edit.

    The `criterion` says what a neuron should do. With none, it should lead its layer.
    """

    def __init__(
        self,
        target: WhiteBox,
        settings: RefereedSettings,
        rare: Collection[str],
        criterion: Criterion | None = None,
    ) -> None:
        self.target, self.settings, device = target, settings, target.device
        self._signed, self._cells = (criterion.signed, criterion.cells) if criterion else (False, 1)
        intervals = criterion.intervals() if criterion else None
        self._intervals = intervals and [each.to(device) for each in intervals]
        rare = set() if self._signed else set(rare)  # They are rare by the paper's criterion.
        is_rare = torch.tensor([name in rare for name in target.neuron_names], device=device)
        by_layer = torch.tensor(settings.lambda2_by_layer(target.layers), device=device)
        self._lambda2 = by_layer[target.layer_of] * torch.where(is_rare, settings.rare.weight, 1.0)
        self._goal = torch.where(is_rare, settings.rare.output - 1, settings.neuron_margin)
        self._practice = torch.where(is_rare, settings.rare.practice, 1.0)

    def neurons_to_practise(self, count: int) -> Tensor:
        return torch.multinomial(self._practice, count, replacement=True)

    def any_cells(self, neurons: Tensor) -> Tensor:
        if self._cells == 1:
            return torch.zeros_like(neurons)
        return torch.randint_like(neurons, self._cells)

    def observe(self, images: Tensor) -> Observation:
        return self.target.observe(images, self._signed)

    def loss(self, seen: Observation, classes: Tensor, neurons: Tensor, cells: Tensor) -> Tensor:
        error = error_hinge(seen.logits, classes, self.settings.error_margin)
        if self._intervals:
            outputs = seen.flat.gather(1, neurons[:, None])[:, 0]
            goals = neurons * self._cells + cells
            neuron = interval_hinge(outputs, *(each[goals] for each in self._intervals))
        else:
            neuron = neuron_hinge(seen, self.target.layer_of, neurons, self._goal[neurons])
        return self.settings.lambda1 * error + self._lambda2[neurons] * neuron

    def edit(
        self,
        editor: nn.Module,
        images: Tensor,
        classes: Tensor,
        neurons: Tensor,
        cells: Tensor | None,
    ) -> Tensor:
        """Without `cells`, any of each neuron's will do."""
        chosen = self.any_cells(neurons) if cells is None else cells
        # A one-pass editor is told a neuron, and not which of its cells is wanted.
        is_blind = self._intervals and isinstance(editor, OnePassEditor)
        edited: Tensor = (partial(editor, steps=STEERING_STEPS) if is_blind else editor)(
            images, classes, neurons, lambda x: self.loss(self.observe(x), classes, neurons, chosen)
        )
        return edited
