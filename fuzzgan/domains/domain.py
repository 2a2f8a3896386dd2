"""What a kind of image allows: changes that keep its class, and ways of destroying that."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from fuzzgan.core.settings import Section
from fuzzgan.domains.conditions import Condition

# Fields to edited images. What does not depend on the fields is worked out once.
Editing = Callable[[Tensor], Tensor]


class Edit(Section):
    """Bounds on a change. It takes coarse `fields` in [-1, 1], and zero fields change nothing."""

    fields: ClassVar[int]

    @abstractmethod
    def on(self, images: Tensor) -> Editing: ...


@dataclass(frozen=True)
class Domain:
    """Searches change images by `edit` or `conditions`. Judges learn to read through `vary`."""

    edit: type[Edit]
    vary: Callable[[Tensor, float], Tensor]
    spoilers: Sequence[Callable[[Tensor, Tensor], Tensor]]
    conditions: Sequence[Condition]
    # For a repair: changes that no condition names,
    wear: Callable[[Tensor], Tensor]
    # and all conditions at once on a batch, from each one's strengths, where Pillow is too slow.
    in_bulk: Callable[..., Tensor] | None = None

    def spoil(self, images: Tensor, labels: Tensor) -> Tensor:
        """One image of no class for each input, made from it and from one of another class."""
        chance = torch.rand(len(labels), len(labels), device=labels.device)
        partners = images[(chance + (labels[:, None] != labels)).argmax(1)]
        pieces = (each.tensor_split(len(self.spoilers)) for each in (images, partners))
        shares = zip(self.spoilers, *pieces, strict=True)
        spoilt = [spoiler(first, second) for spoiler, first, second in shares if len(first)]
        return torch.cat(spoilt).clamp(0, 1)
