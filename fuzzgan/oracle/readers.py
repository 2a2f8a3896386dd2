"""Judges that are ready in seconds: a stock model, or a linear head on its frozen features."""

from collections.abc import Callable
from operator import itemgetter
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.core.compute import Compute, in_batches, scoring_batch
from fuzzgan.data.images import to_float
from fuzzgan.domains.operations import resized
from fuzzgan.networks.backbone import BackboneSettings, pretrained_model

OFFLINE = (
    "Fetch it once with a network, give --set oracle.{}.weights=FILE.safetensors, or go on with "
    "unjudged tests: --set oracle.kind=none"
)
# Tried for the head, whose features have a length of 1.
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)
SHARPNESSES = torch.logspace(0, 2, 41, dtype=torch.float64)

# From images, and the rows of the photos that they were made from, to probabilities of the classes.
Reader = Callable[[Tensor, Tensor], Tensor]


class Stock:
    """A pretrained timm model. It only advises, so it runs in bfloat16 where that is quicker."""

    def __init__(self, settings: BackboneSettings, weights: Path, compute: Compute) -> None:
        model = pretrained_model(settings.model, settings.side, weights)
        self.model = compute.place(model).eval().requires_grad_(False)
        self.side, self.compute = settings.side, compute
        self.mean, self.std = (
            torch.tensor(model.pretrained_cfg[name], device=compute.device).view(3, 1, 1)
            for name in ("mean", "std")
        )

    @torch.no_grad()
    def outputs(self, pixels: Tensor, features: bool) -> Tensor:
        def run(batch: Tensor) -> Tensor:
            images = resized(to_float(batch, self.compute.device), (self.side, self.side))
            images = ((images - self.mean) / self.std).contiguous(memory_format=torch.channels_last)
            with self.compute.autocast():
                found: Tensor = self.model.forward_head(
                    self.model.forward_features(images), features
                )
            return found.float()

        return in_batches(run, pixels, size=scoring_batch((self.side, self.side)))


class Head:
    """Ridge regression from features to classes. It reads each photo as if fitted without it.

    That has a closed form, so every labelled photo helps to judge the others, and none itself.
    The penalty, and the sharpness that makes its scores probabilities, are those that best predict
    the photos left out. `rows` name the examples that are also searched; the others have -1.
    """

    def __init__(self, features: Tensor, labels: Tensor, rows: Tensor, classes: int) -> None:
        self._centre, self._rows = features.double().mean(0), rows
        examples = self._examples = self._scaled(features)
        wanted = F.one_hot(labels, classes).double() - 1 / classes
        values, axes = torch.linalg.eigh(examples.T @ examples)
        fits = []
        for penalty in PENALTIES:
            inverse = axes / (values + penalty) @ axes.T
            weights = inverse @ examples.T @ wanted
            leverage = (examples @ inverse * examples).sum(1, keepdim=True)
            misses = (wanted - examples @ weights) / (1 - leverage)
            losses = [F.cross_entropy(each * (wanted - misses), labels) for each in SHARPNESSES]
            loss, best = torch.stack(losses).min(0)
            fits.append((loss.item(), inverse, weights, misses, SHARPNESSES[best]))
        _, self._inverse, self._weights, self._misses, self._sharpness = min(
            fits, key=itemgetter(0)
        )
        self.left_out = (self._sharpness * (wanted - self._misses)).softmax(1).float()

    def _scaled(self, features: Tensor) -> Tensor:
        """Of length 1, and with a constant for the intercept."""
        return F.pad(F.normalize(features.double() - self._centre), (0, 1), value=1)

    def probabilities(self, features: Tensor, rows: Tensor) -> Tensor:
        points = self._scaled(features)
        pull = (points @ self._inverse @ self._examples.T) * (rows[:, None] == self._rows)
        scores: Tensor = points @ self._weights - pull @ self._misses
        return torch.softmax(self._sharpness * scores, 1).float()
