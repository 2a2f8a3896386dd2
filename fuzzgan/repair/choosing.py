"""Choosing the weights to hand back, on validation images."""

from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.white_box import predict
from fuzzgan.data.images import Images
from fuzzgan.training.classifier import accuracy


def blended(original: nn.Module, tuned: nn.Module, share: float) -> nn.Module:
    """That `share` of the way from the original's weights. It trades gain for clean accuracy."""
    blend, theirs = deepcopy(tuned), original.state_dict()
    blend.load_state_dict(
        {
            name: theirs[name].lerp(value, share) if value.is_floating_point() else value
            for name, value in tuned.state_dict().items()
        }
    )
    return blend


def _accuracies(network: nn.Module, images: Images) -> Tensor:
    """Over all images, and as the mean over classes, in which a rare one counts fully."""
    right = (predict(network, images.pixels) == images.labels).double()
    counts = torch.bincount(images.labels)
    by_class = torch.bincount(images.labels, right) / counts
    return torch.stack([right.mean(), by_class[counts > 0].mean()])


def choose(
    original: nn.Module, tuned: nn.Module, clean: Images, changed: Images, blends: Sequence[float]
) -> tuple[nn.Module, float]:
    """The largest blend that beats the original on `changed` images, and loses no `clean` ones.

    If there is none, it is the original, with a share of 0.
    """
    floor, to_beat = _accuracies(original, clean) - 1e-9, accuracy(original, changed)
    for share in sorted(blends, reverse=True):
        blend = blended(original, tuned, share)
        if (_accuracies(blend, clean) >= floor).all() and accuracy(blend, changed) > to_beat:
            return blend, share
    return original, 0
