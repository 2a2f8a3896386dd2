"""What the raters' answers come to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzgan.evaluation.quality import wilson_interval
from fuzzgan.study.answers import Answer
from fuzzgan.study.design import Key


def crossed_share(hits: NDArray[np.bool_]) -> dict[str, Any]:
    """The mean of (raters, images), with a 95% interval for other raters on other images.

    Answers are not independent: some raters are sharp, and some images are easy. So this is
    Wilson's interval for as many independent answers as would have the two-way clustered variance.
    """
    (raters, images), share = hits.shape, float(hits.mean())
    by_rater = hits.mean(1).var(ddof=1) / raters if raters > 1 else 0
    by_image, by_answer = hits.mean(0).var() / images, hits.var() / hits.size
    variance = max(by_rater + by_image - by_answer, by_rater, by_image, by_answer)
    worth = max(share * (1 - share) / variance, 1) if variance else images
    return {"share": share, "interval": wilson_interval(share, worth)}


def score_raters(raters: list[list[Answer]], key: Key) -> dict[str, Any] | None:
    if not raters:
        return None
    generated = np.array(key.generated)
    called = np.array([[origin for origin, _ in rater] for rater in raters])
    read = np.array([[-1 if label is None else label for _, label in rater] for rater in raters])
    right = read == np.array(key.labels)
    return {
        "accuracy": crossed_share(called == generated),
        "read_generated": crossed_share(right[:, generated]),
        "read_real": crossed_share(right[:, ~generated]),
    }
