"""Finding the logits in whatever a model gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.classifiers.trace import WEIGHTED, Call, rounding_of
from fuzzgan.core.errors import FuzzGANError

SMALLEST = 1e-30
SQUASHED = ("probabilities", "sigmoids")


def tensors_in(output: Any, path: str = "") -> Iterator[tuple[str, Tensor]]:
    """Each with its keys and places, joined by dots."""
    if isinstance(output, Tensor):
        yield path.removeprefix("."), output
    elif isinstance(output, Mapping):
        for name, value in output.items():
            yield from tensors_in(value, f"{path}.{name}")
    elif isinstance(output, tuple | list):
        for name, value in zip(getattr(output, "_fields", range(len(output))), output, strict=True):
            yield from tensors_in(value, f"{path}.{name}")
    elif is_dataclass(output):
        yield from tensors_in(vars(output), path)


@dataclass(frozen=True)
class Head:
    """A tensor of the output that could be the scores.

    Probabilities round to 0 and 1 and then have no slope, so where a module gave their logits,
    `source` is that module's name and call. One that `repeats` another has its logits.
    """

    name: str
    classes: int
    kind: str
    source: tuple[str, int] | None = None
    repeats: str | None = None

    def logits(self, output: Any, from_source: Tensor | None, images: int) -> Tensor:
        scores = dict(tensors_in(output))[self.name] if from_source is None else from_source
        scores = scores.reshape(images, -1).float()
        binary = scores.shape[1] == 1
        if self.kind in SQUASHED and from_source is None:
            logs = scores.clamp_min(SMALLEST).log()
            each_alone = binary or self.kind == "sigmoids"
            # Not logit(), whose one bound would flatten small values that floats hold well.
            scores = logs - (1 - scores).clamp_min(1e-8).log() if each_alone else logs
        return F.pad(scores, (1, 0)) if binary else scores


def _kind_and_source(scores: Tensor, calls: list[Call]) -> tuple[str, Call | None]:
    alike = [c for c in reversed(calls) if c.value.numel() == scores.numel()]
    binary, rounding = scores.shape[1] == 1, rounding_of(calls)

    def given_by(call: Call, squash: Any) -> bool:
        # Relative even for tiny values, or one member of a confident ensemble would match.
        made = squash(call.value.reshape(scores.shape)).float()
        return torch.allclose(made, scores, max(1e-4, rounding), SMALLEST)

    def sum_to_one(values: Tensor) -> bool:
        return bool(((values.sum(1) - 1).abs() <= max(1e-3, rounding)).all())

    def source(squash: Any) -> Call | None:
        return next((call for call in alike if given_by(call, squash)), None)

    if any(isinstance(c.module, WEIGHTED) and given_by(c, torch.clone) for c in alike):
        return "logits", None
    if scores.min() < 0 or scores.max() > 1:
        return "log-probabilities" if not binary and sum_to_one(scores.exp()) else "logits", None
    # The sigmoids of a model that is sure of one class also sum to one.
    if binary or (not source(torch.sigmoid) and sum_to_one(scores)):
        return "probabilities", source(torch.sigmoid if binary else lambda x: x.softmax(1))
    return "sigmoids", source(torch.sigmoid)


def heads_in(output: Any, calls: list[Call], images: int) -> list[Head]:
    usable = {
        name: tensor.reshape(images, -1).float()
        for name, tensor in tensors_in(output)
        if tensor.is_floating_point() and tensor.shape[:1] == (images,)
        if tensor.numel() == images * max(tensor.shape[1:], default=1)
    }
    if not usable:
        found = [f"{t.dtype} {tuple(t.shape)}" for _, t in tensors_in(output)]
        raise FuzzGANError(
            f"For {images} images the model gives {', '.join(found) or type(output).__name__}. "
            "It should give a tensor of floats with a score for each image and class."
        )
    heads = []
    for number, (name, scores) in enumerate(usable.items()):
        kind, call = _kind_and_source(scores, calls)
        twins = (
            other
            for place, (other, logits) in enumerate(usable.items())
            if logits.shape == scores.shape and _follows(scores, logits, place < number)
        )
        source = (call.name, call.number) if call else None
        heads.append(Head(name, max(scores.shape[1], 2), kind, source, next(twins, None)))
    return heads


def _follows(scores: Tensor, logits: Tensor, earlier: bool) -> bool:
    """Whether `scores` are `logits` in another form, or once more."""
    if torch.equal(scores, logits):
        return earlier
    forms = (logits.softmax(1), logits.log_softmax(1), logits.sigmoid())
    return any(torch.allclose(form, scores, 1e-4, 1e-6) for form in forms)
