"""Refusing a model that is seldom right on its data, with the likely cure."""

import shlex
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from scipy.stats import binomtest
from torch import Tensor

from fuzzgan.data.images import Images, to_float
from fuzzgan.errors import FuzzGANError
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.model import predict
from fuzzgan.target.settings import CheckSettings

IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
# With fewer images of a class, some order of the classes fits by luck.
MIN_IMAGES_FOR_ORDER = 4
MAX_ORDERED = 2000
SIGNIFICANCE = 0.01
# Some order of the classes helps even random weights a little.
MIN_CURED_LIFT = 0.4

# Which images would be right, and the advice.
Cure = tuple[Tensor, str]


def _normalisations(pixels: Tensor, channels: int) -> Iterator[tuple[list[float], list[float]]]:
    images = to_float(pixels[:64])
    yield from (([0.0], [1.0]), ([0.5], [0.5]), ([0.0], [1 / 255]))
    yield IMAGENET if channels == 3 else ([0.1307], [0.3081])
    yield [round(images.mean().item(), 3)], [max(round(images.std().item(), 3), 0.001)]


def _share(flags: Tensor) -> float:
    return flags.double().mean().item()


def _gains(better: Tensor, right: Tensor, settings: CheckSettings) -> bool:
    """By more than `max_gain`, and by more than luck."""
    won, lost = int((better & ~right).sum()), int((right & ~better).sum())
    if won - lost <= settings.max_gain * len(right):
        return False
    return bool(binomtest(won, won + lost, alternative="greater").pvalue < SIGNIFICANCE)


def _other_normalisation(network: Adapter, sample: Images) -> Cure:
    """A usual one is named unless the data's own statistics do clearly better."""
    trials = []
    for mean, std in _normalisations(sample.pixels, network.preprocessing.channels):
        network.normalise_by(mean, std)
        trials.append((predict(network, sample.pixels) == sample.labels, mean, std))
    network.normalise_by(network.preprocessing.mean, network.preprocessing.std)
    *usual, own = trials
    best = max(usual, key=lambda trial: int(trial[0].sum()))
    right, *values = own if _share(own[0]) > _share(best[0]) + 0.01 else best
    mean_text, std_text = (",".join(f"{value:.4g}" for value in each) for each in values)
    return right, (
        f"The normalisation looks wrong: with --mean {mean_text} --std {std_text} it is right on "
        f"{_share(right):.1%}. Give the values that it was trained with. If you have, add "
        "--set check.max_gain=1."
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


def check_accuracy(
    network: Adapter, sample: Images, classes: Sequence[str], settings: CheckSettings
) -> float:
    """Refuses a model near chance, or one that another reading of the data suits better."""

    def lift(right: Tensor) -> float:
        """From 0 at chance to 1. Each class counts alike, or naming the commonest would do."""
        recall = fmean(_share(right[sample.labels == c]) for c in sample.labels.unique())
        return (recall * len(classes) - 1) / (len(classes) - 1)

    predicted = predict(network, sample.pixels)
    right, cure = predicted == sample.labels, ""
    if _share(right) < 1 - settings.max_gain:
        cures = (
            _other_order(predicted, sample.labels, classes),
            _other_normalisation(network, sample),
        )
        better, advice = max(cures, key=lambda option: _share(option[0]))
        cure = advice if _gains(better, right, settings) and lift(better) > MIN_CURED_LIFT else ""
    near_chance = lift(right) < settings.min_lift
    if not cure and not near_chance:
        return _share(right)
    cure = cure or (
        "Check that it has its trained --weights, its normalisation (--mean, --std), its --size, "
        "and its class order (--classes)."
    )
    level = ", which is near chance" if near_chance else ""
    raise FuzzGANError(
        f"The model is right on only {_share(right):.1%} of {len(sample):,} images{level}. {cure}"
    )
