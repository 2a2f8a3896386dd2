"""Finding the logits in whatever a model gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.errors import FuzzGANError
from fuzzgan.target.trace import WEIGHTED, Call

SMALLEST = 1e-30


def tensors_in(output: Any, key: str = "") -> Iterator[tuple[str, Tensor]]:
    if isinstance(output, Tensor):
        yield key, output
    elif isinstance(output, Mapping):
        for name, value in output.items():
            yield from tensors_in(value, str(name))
    elif isinstance(output, tuple | list):
        for name, value in zip(
            getattr(output, "_fields", [key] * len(output)), output, strict=True
        ):
            yield from tensors_in(value, name)
    elif is_dataclass(output):
        yield from tensors_in(vars(output))


@dataclass(frozen=True)
class Reading:
    """The scores are tensor number `place` of the output.

    Probabilities round to 0 and 1 and then have no slope, so where a module gave their logits,
    `source` is that module's name and call.
    """

    place: int
    kind: str
    source: tuple[str, int] | None = None

    def logits(self, output: Any, from_source: Tensor | None, images: int) -> Tensor:
        scores = list(tensors_in(output))[self.place][1] if from_source is None else from_source
        scores = scores.reshape(images, -1).float()
        binary = scores.shape[1] == 1
        if self.kind == "probabilities" and from_source is None:
            scores = scores.logit(1e-7) if binary else scores.clamp_min(SMALLEST).log()
        return F.pad(scores, (1, 0)) if binary else scores


def _choose(output: Any, images: int, classes: int | None) -> tuple[int, Tensor]:
    usable = [
        (place, key, tensor.reshape(images, -1))
        for place, (key, tensor) in enumerate(tensors_in(output))
        if tensor.is_floating_point() and tensor.shape[:1] == (images,)
        if tensor.numel() == images * max(tensor.shape[1:], default=1)
    ]
    if not usable:
        found = [f"{t.dtype} {tuple(t.shape)}" for _, t in tensors_in(output)]
        raise FuzzGANError(
            f"For {images} images the model gives {', '.join(found) or type(output).__name__}. "
            "It should give a tensor of floats with a score for each image and class."
        )

    def merit(option: tuple[int, str, Tensor]) -> tuple[bool, ...]:
        _, key, scores = option
        named = key in ("logits", "logit", "out", "output", "scores", "probs", "probabilities")
        return max(scores.shape[1], 2) == classes, named, "aux" not in key

    place, _, scores = max(usable, key=merit)
    return place, scores


def read_outputs(output: Any, calls: list[Call], images: int, classes: int | None) -> Reading:
    place, scores = _choose(output, images, classes)
    alike = [c for c in reversed(calls) if c.value.numel() == scores.numel()]
    binary = scores.shape[1] == 1

    def given_by(call: Call, squash: Any) -> bool:
        # Relative even for tiny values, or one member of a confident ensemble would match.
        return torch.allclose(squash(call.value.reshape(scores.shape)), scores, 1e-4, SMALLEST)

    if any(isinstance(c.module, WEIGHTED) and given_by(c, torch.clone) for c in alike):
        return Reading(place, "logits")
    sums_to_one = torch.allclose(scores.sum(1), torch.tensor(1.0), atol=1e-3)
    if scores.min() >= 0 and scores.max() <= 1 and (binary or sums_to_one):
        squash = torch.sigmoid if binary else lambda logits: logits.softmax(1)
        sources = [(call.name, call.number) for call in alike if given_by(call, squash)]
        return Reading(place, "probabilities", sources[0] if sources else None)
    is_log = not binary and torch.allclose(scores.exp().sum(1), torch.tensor(1.0), atol=1e-3)
    return Reading(place, "log-probabilities" if is_log else "logits")
