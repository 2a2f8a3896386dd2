"""The oracle of the search by conditions: it judges a changed photo against its own original."""

from abc import abstractmethod
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor

from fuzzgan.classifiers.classifier import Classifier, clearly_right
from fuzzgan.core.settings import Count, Section, Share
from fuzzgan.data.images import Images
from fuzzgan.networks.backbone import BackboneSettings
from fuzzgan.oracle.oracle import Opinion, Oracle
from fuzzgan.oracle.readers import Reader


class OracleSettings(Section):
    """The `backbone` gives features for a head, and the `stock` model ImageNet's classes."""

    kind: Literal["auto", "head", "none"]
    backbone: BackboneSettings
    stock: BackboneSettings
    spare: BackboneSettings
    images: Count
    min_class_images: Count
    min_lift: Annotated[float, Field(ge=-1, le=1)]
    keep: Share


class PhotoOracle(Oracle):
    @abstractmethod
    def can_judge(self, rows: Tensor) -> Tensor:
        """For which of these photos it could pass a fault."""


class AgainstOriginal(PhotoOracle):
    """It passes an image if it reads the label, with `keep` of its probability on the original.

    A fixed threshold would mean nothing across 2 and 1,000 classes. It cannot speak for a photo
    whose original it misreads. `known` has what is already read of the `photos`, by row.
    """

    def __init__(
        self, reader: Reader, photos: Images, keep: float, known: dict[int, Tensor] | None = None
    ) -> None:
        self.reader, self.photos, self.keep = reader, photos, keep
        self._opinions = {row: self._opinion(row, read) for row, read in (known or {}).items()}

    def _opinion(self, row: int, read: Tensor) -> tuple[int, float, float]:
        return int(read.argmax()), float(read.max()), float(read[self.photos.labels[row]])

    def opinions(self, rows: Tensor) -> list[tuple[int, float, float]]:
        """Of originals: its answer, its probability for that, and for the label."""
        new = torch.tensor([row for row in rows.unique().tolist() if row not in self._opinions])
        for part in new.split(64) if len(new) else ():
            for row, read in zip(
                part.tolist(), self.reader(self.photos.pixels[part], part), strict=True
            ):
                self._opinions[row] = self._opinion(row, read)
        return [self._opinions[row] for row in rows.tolist()]

    def can_judge(self, rows: Tensor) -> Tensor:
        return torch.tensor([each[0] for each in self.opinions(rows)]) == self.photos.labels[rows]

    def screen(self, errors: Images, starts: Tensor) -> Opinion:
        read = self.reader(errors.pixels, starts) if errors else torch.empty(0, 1)
        confidence = read.gather(1, errors.labels[:, None])[:, 0]
        before = torch.tensor([each[2] for each in self.opinions(starts)])
        passed = (read.argmax(1) == errors.labels) & (confidence >= self.keep * before)
        return Opinion(passed & self.can_judge(starts), confidence, starts[:, None].float())


class BoundsAlone(PhotoOracle):
    """Where nothing can judge: the conditions' bounds are trusted to keep the class."""

    def can_judge(self, rows: Tensor) -> Tensor:
        return torch.ones(len(rows), dtype=torch.bool)

    def screen(self, errors: Images, starts: Tensor) -> Opinion:
        return Opinion(
            self.can_judge(starts), torch.full([len(errors)], torch.nan), starts[:, None].float()
        )


class WhereOtherIsRight(PhotoOracle):
    """It passes an error that another model gets right, and that the `inner` oracle then passes.

    `differing` are the photos that came so far.
    """

    def __init__(self, other: Classifier, inner: PhotoOracle) -> None:
        self.other, self.inner, self.differing = other, inner, set[int]()

    def can_judge(self, rows: Tensor) -> Tensor:
        """An original is not read until it has to be."""
        is_read = torch.tensor([row in self.differing for row in rows.tolist()], dtype=torch.bool)
        return (~is_read).index_put_((is_read,), self.inner.can_judge(rows[is_read]))

    def screen(self, errors: Images, starts: Tensor) -> Opinion:
        is_right = torch.zeros(len(errors), dtype=torch.bool)
        if errors:
            is_right = clearly_right(self.other.scores(errors.pixels), errors.labels)
        self.differing |= {*starts[is_right].tolist()}
        inner = self.inner.screen(errors[is_right], starts[is_right])
        passed = is_right.masked_scatter(is_right, inner.passed)
        confidence = torch.zeros(len(errors)).masked_scatter(is_right, inner.confidence)
        return Opinion(passed, confidence, starts[:, None].float())
