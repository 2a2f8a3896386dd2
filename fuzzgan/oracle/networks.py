"""The referee and the auditor. Each has one output for each class, then one for "none of these"."""

from math import prod

from torch import Tensor, nn

from fuzzgan.data.images import Shape
from fuzzgan.domains.domain import Domain
from fuzzgan.domains.ink import INK
from fuzzgan.domains.photos import PHOTOS
from fuzzgan.networks.backbone import Backbone
from fuzzgan.networks.blocks import Residual, convolution, grid_size


class Referee(nn.Sequential):
    """A plain stack of strided convolutions with a dense head."""

    def __init__(self, shape: Shape, classes: int, width: int) -> None:
        super().__init__(
            convolution(shape[0], width, kernel=5, stride=2),
            convolution(width, width),
            convolution(width, 2 * width, stride=2),
            convolution(2 * width, 2 * width),
            convolution(2 * width, 3 * width, stride=2),
            nn.Flatten(),
            nn.Linear(3 * width * prod(grid_size(shape, 8)), 4 * width),
            nn.ReLU(inplace=True),
            nn.Linear(4 * width, classes + 1),
        )


class Auditor(nn.Sequential):
    """A residual network with max pooling and a global average."""

    def __init__(self, shape: Shape, classes: int, width: int) -> None:
        super().__init__(
            convolution(shape[0], width, kernel=7, stride=2),
            convolution(width, 2 * width),
            nn.MaxPool2d(2, ceil_mode=True),
            Residual(convolution(2 * width, 2 * width)),
            convolution(2 * width, 3 * width, stride=2),
            Residual(convolution(3 * width, 3 * width)),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(3 * width, classes + 1),
        )


class FeatureJudge(nn.Module):
    """A judge of photos: distances between images are taken in its last features."""

    def look(self, images: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def forward(self, images: Tensor) -> Tensor:
        return self.look(images)[0]


class PhotoJudge(FeatureJudge):
    """A pretrained backbone with a new head."""

    def __init__(self, classes: int, model: str, side: int) -> None:
        super().__init__()
        self.backbone = Backbone(model, side)
        self.head = nn.Linear(self.backbone.width, classes + 1)
        # A random head's first gradients would undo some of the pretraining.
        nn.init.zeros_(self.head.weight)

    def look(self, images: Tensor) -> tuple[Tensor, Tensor]:
        features = self.backbone(images)
        return self.head(features), features.float()


def look(judge: nn.Module, images: Tensor) -> tuple[Tensor, Tensor]:
    """A judge's logits, and the points between which distances are taken."""
    if isinstance(judge, FeatureJudge):
        return judge.look(images)
    return judge(images), images.flatten(1)


def domain_of(judge: nn.Module) -> Domain:
    return PHOTOS if isinstance(judge, FeatureJudge) else INK


JUDGES: dict[str, type[nn.Module]] = {"referee": Referee, "auditor": Auditor}
JUDGE_KINDS = (Referee, Auditor, PhotoJudge)
