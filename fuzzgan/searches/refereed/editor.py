"""The learned edit of the `refereed` method.

It sets the coarse fields of a bounded edit. Each goes through tanh, so no weights can push an
edit past its bounds.
"""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.data.images import Shape
from fuzzgan.domains.domain import Editing
from fuzzgan.domains.ink import INK
from fuzzgan.domains.photos import PHOTOS
from fuzzgan.networks.blocks import ResidualBlock

# Images to a loss for each, which the edit should lower.
Objective = Callable[[Tensor], Tensor]


# By the kind of their bounds.
DOMAINS = {"strokes": INK, "camera": PHOTOS}


def slope_of(objective: Objective, edit: Editing, fields: Tensor) -> tuple[Tensor, Tensor]:
    """With the objective's value. It is normalised: a jump would saturate the tanh for good."""
    with torch.enable_grad(), torch.autocast(fields.device.type, enabled=False):
        probe = fields.detach().requires_grad_()
        loss = objective(edit(probe.tanh()))
        (slope,) = torch.autograd.grad(loss.sum(), probe)
    return F.rms_norm(slope, slope.shape[1:], eps=1e-8).asinh(), loss.detach()


class Editor(nn.Module):
    """Refines the fields over a few rounds, seeing the image and the slope of an objective."""

    def __init__(
        self,
        shape: Shape,
        classes: int,
        neurons: int,
        width: int,
        rounds: int,
        cell_pixels: int,
        bounds: dict[str, Any],
        jitter: float = 0,
    ) -> None:
        super().__init__()
        self.jitter = jitter
        self.edit = DOMAINS[bounds["kind"]].edit(**bounds)
        self.look = nn.Conv2d(shape[0], width, 2 * cell_pixels + 1, cell_pixels, cell_pixels)
        self.class_embedding = nn.Embedding(classes, width)
        self.neuron_embedding = nn.Embedding(neurons, width)
        self.round_embedding = nn.Parameter(torch.zeros(rounds, width, 1, 1))
        self.feel = nn.Conv2d(2 * self.edit.fields + 1, width, 3, padding=1)
        self.whole_image = nn.Linear(width, width)
        self.think = ResidualBlock(width)
        self.act = nn.Conv2d(width, 2 * self.edit.fields, 1)
        for small in (self.class_embedding, self.neuron_embedding):
            nn.init.normal_(small.weight, std=0.2)
        nn.init.zeros_(self.act.weight)

    def forward(
        self, images: Tensor, classes: Tensor, neurons: Tensor, objective: Objective
    ) -> Tensor:
        aim = self.class_embedding(classes) + self.neuron_embedding(neurons)
        context = self.look(images) + aim[:, :, None, None]
        edit = self.edit.on(images)
        fields = images.new_zeros(len(images), self.edit.fields, *context.shape[2:])
        if self.jitter:  # So that another try at the same image takes another path.
            fields = fields + self.jitter * torch.randn_like(fields[..., :1, :1])
        for round_embedding in self.round_embedding:
            slope, loss = slope_of(objective, edit, fields)
            remaining = loss.log1p().view(-1, 1, 1, 1).expand_as(slope[:, :1])
            features = (
                context
                + round_embedding
                + self.feel(torch.cat([slope, fields.tanh(), remaining], 1))
            )
            features = features + self.whole_image(features.relu().mean((2, 3)))[:, :, None, None]
            features = F.rms_norm(self.think(features), features.shape[1:])
            gate, change = self.act(features.relu() / 2).float().chunk(2, 1)
            fields = fields + change - gate.sigmoid() * slope
        with torch.autocast(images.device.type, enabled=False):
            return edit(fields.tanh())
