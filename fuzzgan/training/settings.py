from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field

from fuzzgan.errors import FuzzGANError
from fuzzgan.settings import Count, CountOrZero, Positive, Section, Share, Weight


class ClassifierSettings(Section):
    epochs: Count
    batch_size: Count
    learning_rate: Positive


class JudgeSettings(Section):
    width: Count
    steps: Count
    batch_size: Count
    spoilt_per_batch: Annotated[Count, Field(ge=10)]
    learning_rate: Positive
    augmentation: Annotated[Weight, Field(ge=0.25, le=2)]


class GanSettings(Section):
    noise_size: Count
    generator_width: Count
    discriminator_width: Count
    dropout: Share


class WarmStartSettings(Section):
    batch_size: Count
    autoencoder_steps: CountOrZero
    autoencoder_learning_rate: Positive
    encoder_width: Count
    reconstruction_weight: Positive
    adversarial_steps: Count
    generator_learning_rate: Positive
    discriminator_learning_rate: Positive


class MethodSettings(Section):
    lambda1: Weight
    lambda2: dict[str, Weight]
    batch_size: Count
    learning_rate: Positive

    def overridden(self, lambda1: float | None, lambda2: float | None) -> Self:
        """With the two keys at the top of params.yaml applied, where they are set."""
        changes: dict[str, object] = {} if lambda1 is None else {"lambda1": lambda1}
        if lambda2 is not None:
            changes["lambda2"] = dict.fromkeys(self.lambda2, lambda2)
        return self.model_copy(update=changes)

    def lambda2_by_layer(self, layers: Sequence[str]) -> list[float]:
        if self.lambda2.keys() != set(layers):
            raise FuzzGANError(
                f"Bad parameters:\n  lambda2: give one value for each of {', '.join(layers)} "
                f"(got {', '.join(self.lambda2)})"
            )
        return [self.lambda2[layer] for layer in layers]


class PaperSettings(MethodSettings):
    warm_start: bool
    epochs: Count
    error_outputs: Literal["logits", "softmax"]
    neuron_outputs: Literal["raw", "scaled"]
    class_head_sees_generated: bool


class EditSettings(Section):
    width: Count
    rounds: Count
    cell_pixels: Count
    max_warp: Weight
    max_stroke_pixels: Weight
    max_fade: Share


class RareSettings(Section):
    images: Count
    below: Share
    output: Share
    weight: Positive
    practice: Positive


class RefereedSettings(MethodSettings):
    steps: Count
    noise_scale: Positive
    edit: EditSettings
    error_margin: Weight
    neuron_margin: Weight
    rare: RareSettings
    referee_margin: Weight
    referee_weight: Weight
    spread_radii: Weight
    spread_weight: Weight
    realism_weight: Weight
    max_gradient_norm: Positive
    discriminator_learning_rate: Positive
    discriminator_every: Count
