"""Changing training images by named conditions, most often by those that hurt."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from fuzzgan.data.images import from_picture, to_float, to_picture, to_pixels
from fuzzgan.domains.conditions import LEVELS, Move
from fuzzgan.domains.domain import Domain
from fuzzgan.domains.operations import sometimes
from fuzzgan.repair.settings import PracticeSettings

# Of what earlier steps have shown.
MEMORY = 0.98
# A move is believed to be like the others, as firmly as if it had been tried this often.
PRIOR_TRIES = 5
# No move is dropped, or takes over.
MAX_FAVOUR = 4


class Practice:
    """Float images in, float images out. `favour` is each move's weight, by a diagnosis.

    It draws from PyTorch's random numbers alone, which a DataLoader seeds in each worker.
    """

    def __init__(
        self,
        domain: Domain,
        moves: Sequence[Move],
        settings: PracticeSettings,
        favour: Sequence[float] | None = None,
    ) -> None:
        self.domain, self.moves, self.settings = domain, moves, settings
        self._favour = torch.tensor(favour or [1.0] * len(moves))
        self._record = torch.zeros(2, len(moves))
        names = [move.condition.name for move in moves]
        self._rivals = torch.tensor([[one == other for one in names] for other in names])
        ours = [each.name for each in domain.conditions]
        # A user's function is promised strengths within its bound.
        self._reach = torch.tensor([settings.reach if name in ours else 1 for name in names])
        self._bulk = ours if domain.in_bulk else []
        self._ends = torch.tensor(
            [[move.end * (move.condition.name == name) for name in self._bulk] for move in moves]
        ).float()

    @property
    def weights(self) -> Tensor:
        harm, tries = self._record
        usual = (harm.sum() + 1e-6) / (tries.sum() + 1e-6)
        learnt: Tensor = (
            (harm / usual + PRIOR_TRIES) / (tries + PRIOR_TRIES)
        ) ** self.settings.focus
        return (self._favour * learnt).clamp(1 / MAX_FAVOUR, MAX_FAVOUR)

    def learn(self, shares: Tensor, harm: Tensor) -> None:
        """`harm` is what each image, changed by its `shares`, cost the model."""
        used = (shares > 0).float()
        self._record = MEMORY * self._record + torch.stack([harm @ used, used.sum(0)])

    def draw(self, count: int) -> Tensor:
        """Shares of the bounds, (count, moves): a few moves each, of different conditions."""
        keys = torch.rand(count, len(self.moves)).log() / self.weights
        leading = keys >= keys[:, None].masked_fill(~self._rivals, -torch.inf).amax(2)
        places = keys.masked_fill(~leading, -torch.inf).argsort(descending=True).argsort()
        parts = torch.randint(self.settings.parts // 2, self.settings.parts + 1, (count, 1))
        chosen = leading & (places < parts.clamp_min(1))
        return chosen * self._reach * torch.empty_like(keys).uniform_(0.5, 1)

    def _singly(self, pixels: Tensor, shares: list[float], scale: float) -> Tensor:
        picture = to_picture(pixels)
        for move, share in zip(self.moves, shares, strict=True):
            if share and (condition := move.condition).name not in self._bulk:
                # Beyond its bound, a quality that falls from 100 nears 0 and never passes it.
                falls = share > 1 and condition.neutral > move.end > 0
                strength = move.end / share if falls else move.strength(LEVELS * share)
                strength *= scale if condition.unit == "px" else 1
                low, high = condition.limits
                picture = condition.apply(picture, min(max(strength, low), high))
        return from_picture(picture)

    def changed(self, images: Tensor, shares: Tensor, scale: float = 1) -> Tensor:
        """`scale` is the images' size, against that for which bounds in pixels are given."""
        if any(move.condition.name not in self._bulk for move in self.moves):
            each = zip(to_pixels(images).cpu(), shares.tolist(), strict=True)
            images = to_float(
                torch.stack([self._singly(*one, scale) for one in each]), images.device
            )
        if self.domain.in_bulk:
            scales = torch.tensor([scale if c.unit == "px" else 1 for c in self.domain.conditions])
            strengths = (
                ((shares[..., None] * self._ends).sum(1) * scales)
                .T[..., None, None, None]
                .to(images.device)
            )
            images = self.domain.in_bulk(images, **dict(zip(self._bulk, strengths, strict=True)))
        return images

    def worn(self, images: Tensor) -> Tensor:
        return sometimes(self.settings.wear, self.domain.wear(images), images)

    @torch.no_grad()
    def hardest(
        self, images: Tensor, lead_of: Callable[[Tensor], Tensor], tries: int, scale: float = 1
    ) -> tuple[Tensor, Tensor]:
        """For each image, the one of `tries` changes that leaves least lead, and its shares."""
        shares = self.draw(tries * len(images))
        changed = self.changed(images.repeat(tries, 1, 1, 1), shares, scale)
        if tries == 1:
            return changed, shares
        worst = torch.stack([lead_of(each) for each in changed.chunk(tries)]).argmin(0).cpu()
        rows = worst * len(images) + torch.arange(len(images))
        return changed[rows.to(changed.device)], shares[rows]

    def state_dict(self) -> dict[str, Any]:
        return {"record": self._record}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._record = state["record"]
