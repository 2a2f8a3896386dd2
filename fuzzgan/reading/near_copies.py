"""Images that are others saved anew: in another format, size or quality."""

import hashlib

import torch
import torch.nn.functional as F
from torch import Tensor

from fuzzgan.core.compute import in_batches
from fuzzgan.data.images import Images
from fuzzgan.reading.splits import LEAKED, TWO_CLASSES, Copy, Splits, exact_copies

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


def _originals(images: Images, training: int) -> dict[int, int]:
    """From held-out rows to the training rows that they copy, which come first."""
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


def near_copies(splits: Splits, decoded: Images) -> dict[int, Copy]:
    """By their place in `splits.joined`, which is what was `decoded`."""
    images, training = splits.joined, len(splits["train"])
    digests = (hashlib.sha256(pixels.numpy().tobytes()).digest() for pixels in decoded.pixels)
    same = exact_copies(images, digests, training)
    names, originals = images.names, _originals(decoded, training)
    leaks = {row: Copy(names[row], names[original], LEAKED) for row, original in originals.items()}
    return leaks | {row: copy for row, copy in same.items() if copy.reason == TWO_CLASSES}
