"""A user's own classifier as the referee."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.trace import WEIGHTED
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.oracle.networks import FeatureJudge

NEVER = -1e4


class SuppliedJudge(nn.Module):
    """It may have a last output for "none of these". One that has none never says that.

    With one sigmoid a class, all of them low says it.
    """

    def __init__(self, network: Adapter, classes: int) -> None:
        super().__init__()
        self.network, self._missing = network, classes + 1 - network.classes
        if self._missing not in (0, 1):
            raise FuzzGANError(
                f"The referee has {network.classes:,} classes and the data {classes:,}. It needs "
                'the same, in the same order, and may add one for "none of these".'
            )

    def forward(self, images: Tensor) -> Tensor:
        none = 0 if self.network.head.kind == "sigmoids" else NEVER
        return F.pad(self.network(images), (0, self._missing), value=none)


class SuppliedPhotoJudge(FeatureJudge):
    """Its features are what its last dense or convolutional layer takes."""

    def __init__(self, judge: SuppliedJudge, probe: Tensor) -> None:
        super().__init__()
        calls, used = judge.network.trace(probe)[0], judge.network.calls_feeding(probe)
        weighted = [
            c for c in calls if isinstance(c.module, WEIGHTED) and (c.name, c.number) in used
        ]
        if not weighted:
            raise FuzzGANError(
                "The referee has no dense or convolutional layer to take features at."
            )
        self.judge, self._last = judge, weighted[-1].name
        self._width = self._flat(weighted[-1].input).shape[1]

    @staticmethod
    def _flat(features: Tensor) -> Tensor:
        return (features.mean((2, 3)) if features.ndim == 4 else features.flatten(1)).float()

    def look(self, images: Tensor) -> tuple[Tensor, Tensor]:
        taken = [images.new_zeros(0, self._width)]

        def record(_: nn.Module, inputs: Any) -> None:
            taken.append(self._flat(inputs[0]))

        with self.judge.network.model.get_submodule(self._last).register_forward_pre_hook(record):
            return self.judge(images), taken[-1][: len(images)]
