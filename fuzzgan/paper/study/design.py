"""Choosing the images of a study, and the key that its page must not hold."""

from dataclasses import dataclass
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor

from fuzzgan.core.settings import Count, Section
from fuzzgan.data.images import Images


class StudySettings(Section):
    method: Literal["refereed", "paper"]
    images_per_class: Annotated[Count, Field(multiple_of=2)]


@dataclass(frozen=True)
class Key:
    """`labels` and `generated` give the truth about each image, in the order shown."""

    study: str
    method: str
    classes: list[str]
    labels: list[int]
    generated: list[bool]


def matched(real: Images, generated: Images, limit: int | None = None) -> tuple[Images, Images]:
    """Random pairs of the same class, up to `limit` a class, so that class tells nothing."""
    real, generated = real.draw(len(real)), generated.draw(len(generated))
    pairs = [torch.empty(0, 2, dtype=torch.long)]
    for label in generated.labels.unique():
        rows = [(images.labels == label).nonzero()[:limit] for images in (real, generated)]
        pairs.append(torch.cat([each[: min(map(len, rows))] for each in rows], 1))
    chosen = torch.cat(pairs)
    chosen = chosen[torch.randperm(len(chosen))]
    return real[chosen[:, 0]], generated[chosen[:, 1]]


def draw_study(
    name: str, method: str, classes: list[str], real: Images, tests: Images, per_class: int
) -> tuple[Tensor, Key]:
    """The shuffled pixels, and their key. A class that is short of tests has fewer of both."""
    real, tests = matched(real, tests, per_class // 2)
    order = torch.randperm(2 * len(real))
    shown = (real + tests)[order]
    # Of the pixels alone: a guess at the key could be checked against a digest that held it.
    digest = Images(shown.pixels, torch.zeros_like(shown.labels)).digest()
    generated = (order >= len(real)).tolist()
    return shown.pixels, Key(f"{name}-{digest}", method, classes, shown.labels.tolist(), generated)
