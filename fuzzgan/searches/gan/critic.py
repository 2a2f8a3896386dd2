"""A second discriminator for photos, on a frozen backbone's feature maps.

Those already know edges and textures, so a generator learns them in far fewer steps (Sauer et
al., Projected GANs Converge Faster).
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

MAPS = 4


class Critic(nn.Module):
    """`sizes` holds each map's channels and side."""

    def __init__(self, sizes: Sequence[tuple[int, int]], classes: int, width: int) -> None:
        super().__init__()
        self.heads = nn.ModuleList(
            nn.Sequential(
                spectral_norm(nn.Conv2d(channels, width, max(3, side // 8), max(1, side // 8), 1)),
                nn.LeakyReLU(0.2, inplace=True),
                spectral_norm(nn.Conv2d(width, width, 3, 2, 1)),
                nn.LeakyReLU(0.2, inplace=True),
                nn.Conv2d(width, classes + 1, 1),
            )
            for channels, side in sizes
        )

    def forward(self, maps: Sequence[Tensor], classes: Tensor) -> Tensor:
        """Logits for "a real patch of this class", (N, patches)."""
        scores = [head(each).flatten(2) for head, each in zip(self.heads, maps, strict=True)]
        patches = torch.cat(scores, 2).float()
        own = patches.gather(1, classes.view(-1, 1, 1).expand(-1, 1, patches.shape[2]))
        return patches[:, -1] + own[:, 0]
