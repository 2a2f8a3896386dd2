"""A network that learns to tell a suite's tests from real images."""

from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor

from fuzzgan.classifiers.white_box import predict
from fuzzgan.core.compute import Compute, in_batches
from fuzzgan.core.settings import Count, Positive
from fuzzgan.core.shares import share, wilson_interval
from fuzzgan.data.images import Images, to_float, to_pixels
from fuzzgan.domains.operations import warp
from fuzzgan.networks.weights import build
from fuzzgan.oracle.networks import Auditor
from fuzzgan.paper.study.design import matched
from fuzzgan.training.classifier import ClassifierSettings, train_classifier

MIN_PAIRS = 10


class DetectorSettings(ClassifierSettings):
    width: Count
    shift_pixels: Positive
    held_out_share: Annotated[float, Field(gt=0, lt=1)]


def _by_origin(real: Images, generated: Images) -> Images:
    both = real + generated
    return Images(both.pixels, (torch.arange(len(both)) >= len(real)).long())


def shifted(images: Images, pixels: float) -> Images:
    """Resampled, as every warp does, and no less real for it."""
    step = 2 * pixels / torch.tensor(images.pixels.shape[:1:-1]).view(1, 2, 1, 1)

    def shift(batch: Tensor) -> Tensor:
        return to_pixels(warp(to_float(batch), step.expand(len(batch), -1, -1, -1)))

    return Images(in_batches(shift, images.pixels), images.labels)


def detect(
    real: Images, tests: Images, settings: DetectorSettings, compute: Compute
) -> dict[str, Any] | None:
    """None where there are too few images to learn from."""
    with compute.seeded():
        real, tests = matched(real, tests)
    if len(real) < MIN_PAIRS:
        return None
    held = min(max(round(settings.held_out_share * len(real)), 1), len(real) - 1)
    # A judge of one class has two outputs. This one ends in an average, which suits textures.
    shape = tuple(real.pixels.shape[1:])
    network = build(Auditor, compute, shape=shape, classes=1, width=settings.width)
    train_classifier("detector", network, _by_origin(real[held:], tests[held:]), settings, compute)
    of_real, of_tests = (
        share(predict(network, pixels) == 1) for pixels in (real.pixels[:held], tests.pixels[:held])
    )
    assert of_real is not None
    assert of_tests is not None
    accuracy = (of_tests + 1 - of_real) / 2
    return {
        "trained_on": 2 * (len(real) - held),
        "held_out": 2 * held,
        "accuracy": accuracy,
        "interval": wilson_interval(accuracy, 2 * held),
    }
