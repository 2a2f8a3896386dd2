"""What the raters' answers come to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm, t

from fuzzgan.core.shares import wilson_interval
from fuzzgan.paper.study.answers import Answer
from fuzzgan.paper.study.design import Key


def crossed_share(*kinds: NDArray[np.bool_]) -> dict[str, Any]:
    """The mean of (raters, images), with a 95% interval for other raters on other images.

    Answers are not independent: some raters are sharp, and some images are easy. So this is
    Wilson's interval for as many independent answers as would have the two-way clustered variance.
    Images come in `kinds` of fixed sizes, so what sets the kinds apart is no variance.
    """
    hits = np.hstack(kinds)
    within = np.hstack([kind - kind.mean() for kind in kinds])
    (raters, images), share = hits.shape, float(hits.mean())
    by_rater = 0.0
    if raters > 1:  # A few raters say little of how raters differ.
        widening = (t.ppf(0.975, raters - 1) / norm.ppf(0.975)) ** 2
        by_rater = widening * hits.mean(1).var(ddof=1) / raters
    by_image, by_answer = within.mean(0).var() / images, within.var() / hits.size
    variance = max(by_rater + by_image - by_answer, by_rater, by_image, by_answer)
    # Half an image is added to both, so that no variance at all is worth a finite number.
    worth = (share * (1 - share) + 0.5 / images) / (variance + 0.5 / images**2)
    return {"share": share, "interval": wilson_interval(share, max(float(worth), 1))}


def score_raters(raters: list[list[Answer]], key: Key) -> dict[str, Any] | None:
    if not raters:
        return None
    generated = np.array(key.generated)
    called = np.array([[origin for origin, _ in rater] for rater in raters])
    read = np.array([[-1 if label is None else label for _, label in rater] for rater in raters])
    right = read == np.array(key.labels)
    return {
        "accuracy": crossed_share(called[:, generated], ~called[:, ~generated]),
        "read_generated": crossed_share(right[:, generated]),
        "read_real": crossed_share(right[:, ~generated]),
    }
