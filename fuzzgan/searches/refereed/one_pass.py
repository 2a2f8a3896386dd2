"""The edit of generated drawings: one pass of a dense network, and no gradient of the target.

With no slope to follow it can only learn weaknesses that hold for many images, and those last.
"""

from math import prod
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.data.images import Shape
from fuzzgan.networks.blocks import grid_size
from fuzzgan.searches.refereed.editor import DOMAINS, Objective, slope_of

# It looks at a drawing at this size,
GLANCE = 14
# and takes this many random numbers, so that one drawing can be edited in several ways.
WHIMS = 8
# Of each plain gradient step on the fields, in their root mean square.
STEERING_STEP = 0.15


class OnePassEditor(nn.Module):
    def __init__(
        self,
        shape: Shape,
        classes: int,
        neurons: int,
        width: int,
        cell_pixels: int,
        bounds: dict[str, Any],
    ) -> None:
        super().__init__()
        self.edit = DOMAINS[bounds["kind"]].edit(**bounds)
        self.fields = self.edit.fields, *grid_size(shape, cell_pixels)
        self.look = nn.Linear(shape[0] * GLANCE**2 + WHIMS, width)
        self.class_embedding = nn.Embedding(classes, width)
        self.neuron_embedding = nn.Embedding(neurons, width)
        self.think = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.act = nn.Linear(width, prod(self.fields))
        for small in (self.class_embedding, self.neuron_embedding):
            nn.init.normal_(small.weight, std=0.3)
        nn.init.zeros_(self.act.weight)

    def forward(
        self, images: Tensor, classes: Tensor, neurons: Tensor, objective: Objective, steps: int = 0
    ) -> Tensor:
        """Only for a goal that it cannot be told, it takes some `steps` down the `objective`."""

        def settled(features: Tensor) -> Tensor:
            return F.silu(F.rms_norm(features.float(), features.shape[1:]))

        seen = 4 * F.adaptive_avg_pool2d(images, GLANCE).flatten(1) - 0.5
        whims = 2.5 * torch.randn(len(images), WHIMS, device=images.device)
        features = self.look(torch.cat([seen, whims], 1))
        meaning, aim = self.class_embedding(classes), self.neuron_embedding(neurons)
        features = features + meaning + aim + 3 * meaning * aim
        for layer in self.think:
            features = features + layer(settled(features))
        fields = self.act(settled(features)).float().view(-1, *self.fields) / 2
        with torch.autocast(images.device.type, enabled=False):
            edit = self.edit.on(images)
            for _ in range(steps):
                fields = fields - STEERING_STEP * slope_of(objective, edit, fields)[0]
            return edit(fields.tanh())
