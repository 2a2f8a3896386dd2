"""Held-out images that are training images saved anew: in another format, size or quality."""

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.compute import in_batches
from fuzzgan.data.images import Images

THUMBNAIL = 8
SPACING_SAMPLE = 200
# Shares of the usual distance between neighbouring training images of the class: as thumbnails,
# which compression hardly changes, and whole.
CLOSE_THUMBNAILS, CLOSE_IMAGES = 0.1, 0.3
AT_ONCE = 256


def _gaps(values: Tensor, rows: Tensor, others: Tensor) -> Tensor:
    def gap(ours: Tensor, theirs: Tensor) -> Tensor:
        return (values[ours].float() - values[theirs].float()).flatten(1).square().sum(1).sqrt()

    return in_batches(gap, rows, others, size=16)


def _nearest(thumbnails: Tensor, rows: Tensor, among: Tensor) -> Tensor:
    """For each of `rows`, the closest other one."""
    references = thumbnails[among]

    def closest(batch: Tensor) -> Tensor:
        distances = torch.cdist(thumbnails[batch], references)
        return among[distances.masked_fill_(batch[:, None] == among, torch.inf).argmin(1)]

    return in_batches(closest, rows, size=AT_ONCE)


def near_copies(images: Images, training: int) -> dict[int, int]:
    """From each such image's row to its original's. The first `training` rows are those."""
    pixels, found = images.pixels, dict[int, int]()
    thumbnails = in_batches(
        lambda batch: F.adaptive_avg_pool2d(batch.float() - 128, THUMBNAIL).flatten(1), pixels
    )
    for rows in images.labels.argsort(stable=True).split(images.labels.bincount().tolist()):
        known, held_out = rows[rows < training], rows[rows >= training]
        if not len(known) or not len(held_out):
            continue
        sample = known[:SPACING_SAMPLE]
        neighbours, originals = (_nearest(thumbnails, each, known) for each in (sample, held_out))
        for values, share in ((thumbnails, CLOSE_THUMBNAILS), (pixels, CLOSE_IMAGES)):
            spacings = _gaps(values, sample, neighbours)
            usual = spacings[spacings > 0].median().nan_to_num(0)
            close = _gaps(values, held_out, originals) <= share * usual
            held_out, originals = held_out[close], originals[close]
        found |= dict(zip(held_out.tolist(), originals.tolist(), strict=True))
    return dict(sorted(found.items()))
