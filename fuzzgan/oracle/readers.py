"""Judges that are ready in seconds: a stock model, or a head fitted on its frozen features."""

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

# Tried for the head, whose kernel is 1 between a photo and itself.
PENALTIES = (0.01, 0.1, 0.3, 1)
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
                tokens = self.model.forward_features(images)
                found: Tensor = self.model.forward_head(tokens, features).float()
            # A transformer's head sees one token. The mean of all adds to what that knows.
            return torch.cat([found, tokens.mean(1)], 1) if features and tokens.ndim == 3 else found

        return in_batches(run, pixels, size=scoring_batch((self.side, self.side)))


class Head:
    """Kernel ridge regression on features, which reads each photo as if fitted without it.

    That has a closed form, so every labelled photo helps to judge the others, and none itself.
    The penalty, and the sharpness that makes its scores probabilities, are those that best predict
    the photos left out. `rows` name the examples that are also searched; the others have -1.
    """

    def __init__(self, features: Tensor, labels: Tensor, rows: Tensor, classes: int) -> None:
        self._centre, self._rows = features.double().mean(0), rows
        self._examples = F.normalize(features.double() - self._centre)
        wanted = F.one_hot(labels, classes).double() - 1 / classes
        kernel, fits = self._kernel(features), []
        for penalty in PENALTIES:
            inverse = torch.linalg.inv(kernel + penalty * torch.eye(len(kernel)))
            weights = inverse @ wanted
            misses = weights / inverse.diag()[:, None]
            losses = [F.cross_entropy(each * (wanted - misses), labels) for each in SHARPNESSES]
            loss, best = torch.stack(losses).min(0)
            fits.append((loss.item(), inverse, weights, misses, SHARPNESSES[best]))
        _, self._inverse, self._weights, self._misses, self._sharpness = min(
            fits, key=itemgetter(0)
        )
        self.left_out = (self._sharpness * (wanted - self._misses)).softmax(1).float()

    def _kernel(self, features: Tensor) -> Tensor:
        return (F.normalize(features.double() - self._centre) @ self._examples.T - 1).exp()

    def probabilities(self, features: Tensor, rows: Tensor) -> Tensor:
        kernel = self._kernel(features)
        pull = (kernel @ self._inverse) * (rows[:, None] == self._rows)
        scores: Tensor = kernel @ self._weights - pull @ self._misses
        return torch.softmax(self._sharpness * scores, 1).float()
