"""Models that give scores and nothing else, dressed as a module with no layers."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fuzzgan.classifiers.published import Published, publish
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import to_pixels

UNLIMITED = 1 << 30
# Relative to the largest score. Float32 sums move less than this with the batch size.
BATCH_TOLERANCE = 1e-4
# A module with no parameters and fewer numbers than this keeps its network elsewhere.
MIN_OWN_NUMBERS = 100


def _named(output: Any, path: str = "") -> dict[str, Tensor]:
    """Its arrays by their keys and places, as floats. Lists of numbers, or of rows, are one."""
    if isinstance(output, tuple) or (
        isinstance(output, list) and all(getattr(each, "ndim", 0) > 1 for each in output)
    ):
        output = dict(zip(getattr(output, "_fields", range(len(output))), output, strict=True))
    if isinstance(output, Mapping):
        return {
            name: scores
            for key, value in output.items()
            for name, scores in _named(value, f"{path}.{key}".lstrip(".")).items()
        }
    if not isinstance(output, Tensor):
        if (array := np.array(output)).dtype.kind not in "fiu":
            return {}
        output = torch.from_numpy(array)
    is_answer = not output.is_floating_point() and output.shape[1:].numel() == 1
    return {} if is_answer or not output.ndim else {path: output.detach().cpu().float()}


class Opaque(nn.Module):
    """`call` takes a batch on the CPU, of a size within `batches`. `identity` tells it from others.

    That is None where the weights are out of sight, as in a function. Dynamic quantisation makes
    a score depend on the rest of the batch, so such a model gets one image at a time.
    """

    def __init__(
        self,
        call: Callable[[Tensor], Any],
        identity: bytes | None,
        batches: tuple[int, int] = (1, UNLIMITED),
    ) -> None:
        super().__init__()
        self._call, (self._least, self._most), self._is_settled = call, batches, False
        self.is_identified = identity is not None
        self.register_buffer("digest", torch.tensor([*hashlib.sha256(identity or b"").digest()]))

    def _once(self, batch: Tensor) -> dict[str, Tensor]:
        full = torch.cat([batch, batch[[0] * (self._least - len(batch))]])
        found = {n: s for n, s in _named(self._call(full)).items() if len(s) == len(full)}
        if not found:
            raise FuzzGANError(
                f"For {len(full)} images the model gives no array with a row for each. It should "
                "give a score or a probability for each image and class, and not only its answer."
            )
        return {name: scores[: len(batch)] for name, scores in found.items()}

    def _scores(self, images: Tensor, size: int) -> dict[str, Tensor]:
        parts = [self._once(batch) for batch in images.split(size)]
        return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}

    def forward(self, images: Tensor) -> Tensor | dict[str, Tensor]:
        scores = self._scores(given := images.detach().cpu(), self._most)
        if not self._is_settled and len(images) > 2:
            alone, self._is_settled = self._scores(given, 1), True
            if any(
                (alone[name] - each).abs().max() > BATCH_TOLERANCE * each.abs().max()
                for name, each in scores.items()
            ):
                scores, self._most = alone, 1
        scores = {name: each.to(images.device) for name, each in scores.items()}
        return next(iter(scores.values())) if len(scores) == 1 else scores


def from_graph(
    call: Callable[[Tensor], Any],
    identity: bytes,
    shape: Sequence[int | None],
    dtype: torch.dtype,
    batches: tuple[int, int],
) -> Opaque:
    """A file's network, whose input has that `shape`: None for a side that is free."""
    sides = list(shape[1:])
    is_last = len(sides) == 3 and sides[0] not in (1, 3) and sides[2] in (1, 3)
    if len(sides) not in (2, 3) or (
        len(sides) == 3 and not is_last and sides[0] not in (1, 3, None)
    ):
        raise FuzzGANError(
            f"The model's input has the shape {tuple(shape)}. It should be a batch of grey or "
            "colour images: (N, C, H, W), (N, H, W, C) or (N, H, W)."
        )
    if dtype != torch.uint8 and not dtype.is_floating_point:
        raise FuzzGANError(f"The model's input is {dtype}. It should be floats, or uint8 pixels.")
    channels, height, width = [sides[2], *sides[:2]] if is_last else [1, *sides][-3:]

    def run(images: Tensor) -> Any:
        images = to_pixels(images) if dtype == torch.uint8 else images.to(dtype)
        images = images.permute(0, 2, 3, 1) if is_last else images
        return call((images[:, 0] if len(sides) == 2 else images).contiguous())

    size = (height, width) if height and width else None
    facts = Published(size, bool(size), channels, takes_pixels=dtype == torch.uint8)
    return publish(Opaque(run, identity, batches), facts)


def is_weightless(model: nn.Module) -> bool:
    numbers = sum(buffer.numel() for buffer in model.buffers())
    return not any(True for _ in model.parameters()) and numbers < MIN_OWN_NUMBERS


def from_module(model: nn.Module, device: torch.device, identity: bytes | None = None) -> Opaque:
    return Opaque(torch.no_grad()(lambda images: model(images.to(device))), identity)


def is_identified(model: nn.Module) -> bool:
    """Whether an equal fingerprint means the same model."""
    return not isinstance(model, Opaque) or model.is_identified


def require_insides(model: nn.Module, needed_for: str, part: str) -> None:
    if isinstance(model, Opaque):
        raise FuzzGANError(
            f"{needed_for} needs the model's {part}, and this one gives only scores: use the "
            "float PyTorch model that it was made from."
        )
