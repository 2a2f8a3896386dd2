"""Catching the two ways in which good-looking figures can mean nothing."""

from dataclasses import dataclass

from torch import Tensor

from fuzzgan.core.compute import batch_size_for
from fuzzgan.data.images import Images, to_pixels
from fuzzgan.oracle.distances import ValiditySettings, distinct_share
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.networks import domain_of


@dataclass(frozen=True)
class JudgeScore:
    """On real images: right class, and passed. On spoilt ones: passed as no class at all."""

    accuracy: float
    passed: float
    rejection: float


def score_judge(judge: Judge, real: Images) -> JudgeScore:
    classes = judge.probabilities(real.pixels)[:, :-1]
    passed = classes.gather(1, real.labels[:, None]) > judge.threshold
    sample = real[: 4 * batch_size_for(real.pixels.shape)]
    spoilt = to_pixels(domain_of(judge.network).spoil(*sample.on(sample.pixels.device)))
    rejected = judge.probabilities(spoilt)[:, :-1].amax(1) <= judge.threshold
    return JudgeScore(
        accuracy=(classes.argmax(1) == real.labels).double().mean().item(),
        passed=passed.double().mean().item(),
        rejection=rejected.double().mean().item(),
    )


def judge_problems(
    name: str,
    score: JudgeScore,
    target_accuracy: float,
    settings: ValiditySettings,
    supplied: bool = False,
) -> list[str]:
    reasons = []
    if score.accuracy < target_accuracy - settings.max_accuracy_gap:
        reasons.append(
            f"it is right on {score.accuracy:.2%} of real images "
            f"and the target on {target_accuracy:.2%}"
        )
    if score.passed < settings.min_referee_pass_rate:
        reasons.append(f"it passes only {score.passed:.1%} of real images")
    if score.rejection < settings.min_referee_rejection:
        reasons.append(f"it rejects only {score.rejection:.1%} of images that show no class")
    if not reasons:
        return []
    remedy = "Supply a stronger one, or none." if supplied else f"Raise {name}.steps."
    return [f"The {name} is too weak to judge: {'; '.join(reasons)}. {remedy}"]


def collapse_problems(
    method: str, generated: Tensor, real: Tensor, radius: float, settings: ValiditySettings
) -> list[str]:
    """Compare equal numbers of points, because the distinct share falls as a sample grows."""
    count = min(len(generated), len(real), settings.sample)
    ours, theirs = (distinct_share(points[:count], radius) for points in (generated, real))
    if ours >= settings.min_variety * theirs:
        return []
    return [
        f"The `{method}` generator has collapsed: {ours:.1%} of {count:,} candidates are distinct, "
        f"against {theirs:.1%} of real images. Its rates count the same few images many times."
    ]
