from math import ceil
from typing import Annotated

from pydantic import Field

from fuzzgan.core.settings import Count, CountOrZero, Positive, Section, Share, Weight


class PracticeSettings(Section):
    parts: Count
    reach: Annotated[Positive, Field(le=2)]
    wear: Share
    clean_share: Annotated[Share, Field(lt=1)]
    tries: Count
    focus: Weight


class Attempt(Section):
    """Factors on the learning rate, and on the weight of changed images."""

    pace: Positive
    zeal: Share


class MendSettings(Section):
    """Without `epochs`, it trains on `examples` images, or on fewer for a costly model."""

    epochs: Count | None
    examples: Count
    min_examples: Count
    max_epochs: Count
    images: Count | None
    repeats: Count
    batch_size: Count
    learning_rate: Positive
    roomy_errors: Share
    steadiness: Weight
    practice: PracticeSettings
    keep_frozen: bool
    min_norm_images: CountOrZero
    blends: Annotated[list[Annotated[Share, Field(gt=0)]], Field(min_length=1)]
    attempts: Annotated[list[Attempt], Field(min_length=1)]
    validation_images: Count
    validation_changes: Count
    control_steps: Positive | None
    searched_images: Count
    corrupted_images: Count

    def steps(self, images: int, effort: float) -> int:
        usual = max(effort * self.examples, min(self.min_examples, self.examples))
        examples = self.epochs * images if self.epochs else min(usual, self.max_epochs * images)
        return ceil(examples / min(self.batch_size, images))
