"""Refusing a model that is seldom right on its data, with the likely cure."""

import shlex
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from scipy.optimize import linear_sum_assignment
from scipy.stats import binomtest
from torch import Tensor

from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.heads import best_named, undecided
from fuzzgan.classifiers.published import published
from fuzzgan.classifiers.white_box import predict
from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.settings import Count, Positive, Section
from fuzzgan.data.images import Images, is_grey, to_float

IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
# For blue, green and red, as Caffe's and Keras's models take them.
CAFFE = [0.4076, 0.458, 0.485], [1 / 255]
# With fewer images of a class, some order of the classes fits by luck.
MIN_IMAGES_FOR_ORDER = 4
MAX_ORDERED = 2000
SIGNIFICANCE = 0.01
# Some order of the classes helps even random weights a little.
MIN_CURED_LIFT = 0.4
DARK, MIN_BRIGHT_SHARE = 20, 0.001
OVERRULE = "If you have, add --set check.max_gain=1."

# Which images would be right, and the advice.
Cure = tuple[Tensor, str]


class CheckSettings(Section):
    decoded_images: Count
    images: Count
    min_images: Count
    megapixels: Positive
    min_lift: Annotated[float, Field(ge=-1, le=1)]
    max_gain: Annotated[float, Field(ge=0, le=1)]


def _normalisations(
    pixels: Tensor, channels: int, order: str
) -> Iterator[tuple[list[float], list[float]]]:
    images = to_float(pixels[:64])
    yield from (([0.0], [1.0]), ([0.5], [0.5]), ([0.0], [1 / 255]))
    yield IMAGENET if channels == 3 else ([0.1307], [0.3081])
    if order == "bgr":
        yield CAFFE
    yield [round(images.mean().item(), 3)], [max(round(images.std().item(), 3), 0.001)]


def _share(flags: Tensor) -> float:
    return flags.double().mean().item()


def _beats(better: Tensor, right: Tensor) -> bool:
    """By more than luck."""
    won, lost = int((better & ~right).sum()), int((right & ~better).sum())
    return won > lost and binomtest(won, won + lost, alternative="greater").pvalue < SIGNIFICANCE


def _right(network: Adapter, sample: Images, **changes: Any) -> Tensor:
    with network.trying(**changes):
        return predict(network, sample.pixels) == sample.labels


def settle_head(network: Adapter, sample: Images) -> list[str]:
    """Takes the head that its name or a clear lead in accuracy picks, unless the two disagree."""
    if len(heads := network.heads) == 1:
        return []
    right = {}
    for head in heads:
        network.heads = [head]
        right[head] = _right(network, sample)
    best, *rivals = sorted(best_named(heads), key=lambda head: -_share(right[head]))
    scores = some(f"{head.name} is right on {_share(right[head]):.1%}" for head in heads)
    is_beaten = any(_beats(right[head], right[best]) for head in heads)
    if is_beaten or not all(_beats(right[best], right[rival]) for rival in rivals):
        raise undecided(heads, f" ({scores})")
    network.heads = [best]
    return [f"Of the model's outputs, {scores}, so {best.name} is tested. Choose with --output."]


def _other_normalisation(network: Adapter, sample: Images, order: str) -> Cure:
    """A usual one is named unless the data's own statistics do clearly better."""
    *usual, own = (
        (_right(network, sample, mean=mean, std=std, channel_order=order), mean, std)
        for mean, std in _normalisations(sample.pixels, network.preprocessing.channels, order)
    )
    best = max(usual, key=lambda trial: int(trial[0].sum()))
    right, *values = own if _share(own[0]) > _share(best[0]) + 0.01 else best
    mean_text, std_text = (",".join(f"{value:.4g}" for value in each) for each in values)
    what, options = "normalisation looks", f"--mean {mean_text} --std {std_text}"
    if order != network.preprocessing.channel_order:
        what, options = (
            "channel order and the normalisation look",
            f"--channel-order {order} {options}",
        )
    return right, (
        f"The {what} wrong: with {options} it is right on {_share(right):.1%}. Give the values "
        f"that it was trained with. {OVERRULE}"
    )


def _other_channels(network: Adapter, sample: Images, order: str) -> Cure:
    return (right := _right(network, sample, channel_order=order)), (
        f"The channel order looks wrong: with --channel-order {order} it is right on "
        f"{_share(right):.1%}. OpenCV reads images as bgr, and Pillow as rgb. Give the order that "
        f"it was trained with. {OVERRULE}"
    )


def _other_order(predicted: Tensor, labels: Tensor, classes: Sequence[str]) -> Cure:
    if len(labels) < MIN_IMAGES_FOR_ORDER * len(labels.unique()) or len(classes) > MAX_ORDERED:
        return predicted == labels, ""
    counts = np.eye(len(classes)) / 2  # A class stays where it is unless images say otherwise.
    np.add.at(counts, (predicted.numpy(), labels.numpy()), 1)
    order = torch.from_numpy(linear_sum_assignment(counts, maximize=True)[1])
    return (right := order[predicted] == labels), (
        f"The class order looks wrong: it is right on {_share(right):.1%} with "
        f"--classes {shlex.quote(','.join(classes[index] for index in order.tolist()))}"
    )


def lift(right: Tensor, labels: Tensor, classes: int) -> float:
    """From 0 at chance to 1. Each class counts alike, or naming the commonest would do."""
    recall = fmean(_share(right[labels == label]) for label in labels.unique())
    return (recall * classes - 1) / (classes - 1)


def cure_for(
    network: Adapter,
    sample: Images,
    predicted: Tensor,
    classes: Sequence[str],
    settings: CheckSettings,
) -> str:
    """Advice, if another reading of the data suits the model better."""
    right, order = predicted == sample.labels, network.preprocessing.channel_order
    other = "bgr" if order == "rgb" else "rgb"
    has_colour = not is_grey(sample.pixels)
    is_normalised = not published(network.model).takes_pixels

    def helps(cure: Cure, gain: float, than: Tensor = right) -> bool:
        is_usable = lift(cure[0], sample.labels, len(classes)) > MIN_CURED_LIFT
        return is_usable and _share(cure[0]) - _share(than) > gain and _beats(cure[0], than)

    if right.all() or settings.max_gain == 1:
        return ""
    # No model does better with the wrong colours, so there any real gain counts.
    swapped = [_other_channels(network, sample, other)] if has_colour else []
    cures = [cure for cure in swapped if helps(cure, 0)]
    if _share(right) < 1 - settings.max_gain:
        reordered = _other_order(predicted, sample.labels, classes)
        trials = [reordered]
        trials += [_other_normalisation(network, sample, order)] if is_normalised else []
        if cures and not helps(reordered, 0, than=cures[0][0]):
            # Swapped colours also permute the classes that differ by colour.
            del trials[0]
            if helps(reordered, 0) and not _beats(cures[0][0], reordered[0]):
                cures[0] = cures[0][0], f"{cures[0][1]} If that is right: {reordered[1]}"
        cures += [cure for cure in trials if helps(cure, settings.max_gain)]
    best = max(cures, key=lambda cure: _share(cure[0]), default=(right, ""))
    is_poor = lift(right, sample.labels, len(classes)) < MIN_CURED_LIFT
    if has_colour and is_normalised and (cures or is_poor):
        both = _other_normalisation(network, sample, other)
        best = both if helps(both, settings.max_gain, than=best[0]) else best
    return best[1]


def check_accuracy(
    network: Adapter, sample: Images, classes: Sequence[str], settings: CheckSettings
) -> float:
    """Refuses a model near chance, or one that another reading of the data suits better."""
    right = (predicted := predict(network, sample.pixels)) == sample.labels
    cure = cure_for(network, sample, predicted, classes, settings)
    near_chance = lift(right, sample.labels, len(classes)) < settings.min_lift
    if not cure and not near_chance:
        return _share(right)
    cure = cure or (
        "Check that it has its trained --weights, its normalisation (--mean, --std), its --size, "
        "and its class order (--classes)."
    )
    if int((sample.pixels >= DARK).count_nonzero()) < MIN_BRIGHT_SHARE * sample.pixels.numel():
        cure = (
            f"The images are nearly black: hardly a pixel reaches {DARK} of 255. Save them over "
            "the whole range. For grey files or arrays of more than 8 bits, "
            "--set reading.white=VALUE does that."
        )
    level = ", which is near chance" if near_chance else ""
    raise FuzzGANError(
        f"The model is right on only {_share(right):.1%} of {len(sample):,} images{level}. {cure}"
    )
