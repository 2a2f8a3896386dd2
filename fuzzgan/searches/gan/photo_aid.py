"""What the warm start adds for photos: a critic for texture, and a hold on the layout."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.core.compute import Compute
from fuzzgan.networks.backbone import Backbone
from fuzzgan.networks.weights import build
from fuzzgan.searches.gan.critic import MAPS, Critic
from fuzzgan.searches.gan.equations import fooling_loss, real_loss
from fuzzgan.searches.gan.settings import PhotoAidSettings
from fuzzgan.training.descent import GAN_BETAS, Descent


class PhotoAid:
    def __init__(
        self, classes: int, settings: PhotoAidSettings, root: Path, compute: Compute
    ) -> None:
        self.settings, self.compute = settings, compute
        side = settings.backbone.side
        self.backbone = build(Backbone, compute, model=settings.backbone.model, side=side)
        self.backbone.requires_grad_(False).load(settings.backbone.weights, root)
        maps = self.backbone.maps(torch.zeros(1, 3, side, side, device=compute.device), MAPS)
        sizes = [each.shape[1:3] for each in maps]
        self.critic = build(Critic, compute, sizes=sizes, classes=classes, width=settings.width)
        self.descend = Descent({self.critic: settings.learning_rate}, compute, GAN_BETAS)

    def teach(self, real: Tensor, drawn: Tensor, classes: Tensor) -> Tensor:
        """Train the critic one step, and give the generator's loss.

        Each of `drawn` comes from the noise of the real image beside it, and must keep that
        image's coarse colours. Without that the generator falls to one image a class.
        """
        with self.compute.autocast():
            real_maps, drawn_maps = (self.backbone.maps(each, MAPS) for each in (real, drawn))
            pairs = zip(real_maps, drawn_maps, strict=True)
            both = self.critic([torch.cat([r, d.detach()]) for r, d in pairs], classes.repeat(2))
        self.descend(real_loss(*both.chunk(2)))
        with self.compute.autocast():
            fooling = fooling_loss(self.critic(drawn_maps, classes))
        layout = F.avg_pool2d(drawn - real, self.settings.cell_pixels).abs().mean()
        return fooling + self.settings.layout_weight * layout
