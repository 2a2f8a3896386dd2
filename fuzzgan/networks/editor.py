"""The learned, bounded edit of the `refereed` method.

An edit is four smooth fields over the image: two of displacement, one of stroke width and one
of ink strength. Each goes through tanh, so no weights can push an edit past its bounds.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.data.images import Shape
from fuzzgan.imaging.operations import edges, smooth, warp
from fuzzgan.networks.blocks import ResidualBlock

FIELDS = 4
# (images, classes, neurons) to a loss for each image, which the edit should lower.
Objective = Callable[[Tensor, Tensor, Tensor], Tensor]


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
        max_warp: float,
        max_stroke_pixels: float,
        max_fade: float,
    ) -> None:
        super().__init__()
        self.max_warp, self.max_stroke_pixels, self.max_fade = max_warp, max_stroke_pixels, max_fade
        self.look = nn.Conv2d(shape[0], width, 2 * cell_pixels + 1, cell_pixels, cell_pixels)
        self.class_embedding = nn.Embedding(classes, width)
        self.neuron_embedding = nn.Embedding(neurons, width)
        self.round_embedding = nn.Parameter(torch.zeros(rounds, width, 1, 1))
        self.feel = nn.Conv2d(2 * FIELDS + 1, width, 3, padding=1)
        self.whole_image = nn.Linear(width, width)
        self.think = ResidualBlock(width)
        self.act = nn.Conv2d(width, 2 * FIELDS, 1)
        for small in (self.class_embedding, self.neuron_embedding):
            nn.init.normal_(small.weight, std=0.2)
        nn.init.zeros_(self.act.weight)

    def apply_fields(self, images: Tensor, outline: Tensor, fields: Tensor) -> Tensor:
        flow, stroke, ink = torch.split(smooth(fields.tanh(), images).clamp(-1, 1), [2, 1, 1], 1)
        images = (images + self.max_stroke_pixels * stroke * outline).clamp(0, 1)
        return (warp(images, self.max_warp * flow) * (1 + self.max_fade * ink)).clamp(0, 1)

    def forward(
        self, images: Tensor, classes: Tensor, neurons: Tensor, objective: Objective
    ) -> Tensor:
        aim = self.class_embedding(classes) + self.neuron_embedding(neurons)
        context = self.look(images) + aim[:, :, None, None]
        outline = edges(images)
        fields = images.new_zeros(len(images), FIELDS, *context.shape[2:])
        for round_embedding in self.round_embedding:
            with torch.enable_grad(), torch.autocast(images.device.type, enabled=False):
                probe = fields.detach().requires_grad_()
                loss = objective(self.apply_fields(images, outline, probe), classes, neurons)
                (slope,) = torch.autograd.grad(loss.sum(), probe)
            # Slopes and features are normalised: a jump would saturate the tanh for good.
            slope = F.rms_norm(slope, slope.shape[1:], eps=1e-8).asinh()
            remaining = loss.detach().log1p().view(-1, 1, 1, 1).expand_as(slope[:, :1])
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
            return self.apply_fields(images, outline, fields)
