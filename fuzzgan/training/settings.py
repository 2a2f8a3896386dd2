from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fuzzgan.errors import FuzzGANError
from fuzzgan.networks.settings import Architecture, BackboneSettings, CameraBounds, StrokeBounds
from fuzzgan.settings import Count, CountOrZero, Positive, Section, Share, Weight


class ClassifierSettings(Section):
    epochs: Count
    batch_size: Count
    learning_rate: Positive


class RetrainSettings(ClassifierSettings):
    images: Count | None
    repeats: Count


class JudgeSettings(Section):
    """Either a `width`, to train from random weights, or a pretrained `backbone`, for photos."""

    width: Count | None = None
    backbone: BackboneSettings | None = None
    steps: Count
    batch_size: Count
    spoilt_per_batch: Annotated[Count, Field(ge=10)]
    learning_rate: Positive
    head_learning_rate: Positive | None = None
    augmentation: Annotated[Weight, Field(ge=0.25, le=2)]
    mirror: bool

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.width is None) == (self.backbone is None):
            raise ValueError("give either width or backbone")
        if (self.head_learning_rate is None) != (self.backbone is None):
            raise ValueError("backbone and head_learning_rate go together")
        return self


class GanSettings(Section):
    architecture: Architecture
    noise_size: Count
    generator_width: Count
    discriminator_width: Count
    dropout: Share


class PhotoAidSettings(Section):
    backbone: BackboneSettings
    width: Count
    learning_rate: Positive
    cell_pixels: Annotated[Count, Field(le=32)]
    layout_weight: Weight


class WarmStartSettings(Section):
    photos: PhotoAidSettings | None = None
    batch_size: Count
    autoencoder_steps: CountOrZero
    autoencoder_learning_rate: Positive
    encoder_width: Count | None = None
    reconstruction_weight: Positive
    adversarial_steps: Count
    generator_learning_rate: Positive
    discriminator_learning_rate: Positive

    @model_validator(mode="after")
    def _one_encoder(self) -> Self:
        if (self.encoder_width is None) == (self.photos is None):
            raise ValueError("give either encoder_width or photos")
        return self


class MethodSettings(Section):
    lambda1: Weight
    lambda2: dict[str, Weight] | Weight
    batch_size: Count
    learning_rate: Positive

    def overridden(self, lambda1: float | None, lambda2: float | None) -> Self:
        """With the two keys at the top of params.yaml applied, where they are set."""
        changes: dict[str, object] = {} if lambda1 is None else {"lambda1": lambda1}
        if lambda2 is not None:
            by_layer = isinstance(self.lambda2, dict) and dict.fromkeys(self.lambda2, lambda2)
            changes["lambda2"] = by_layer or lambda2
        return self.model_copy(update=changes)

    def lambda2_by_layer(self, layers: Sequence[str]) -> list[float]:
        if not isinstance(self.lambda2, dict):
            return [self.lambda2] * len(layers)
        if self.lambda2.keys() != set(layers):
            raise FuzzGANError(
                f"Bad parameters:\n  lambda2: give one value for each of {', '.join(layers)} "
                f"(got {', '.join(self.lambda2)})"
            )
        return [self.lambda2[layer] for layer in layers]


class SnapshotSettings(Section):
    count: Count
    candidates: Count


class PaperSettings(MethodSettings):
    warm_start: bool
    epochs: Count
    error_outputs: Literal["logits", "softmax"]
    neuron_outputs: Literal["raw", "scaled"]
    class_head_sees_generated: bool
    snapshots: SnapshotSettings


class EditSettings(Section):
    width: Count
    rounds: Count
    cell_pixels: Count
    jitter: Weight
    bounds: Annotated[StrokeBounds | CameraBounds, Field(discriminator="kind")]


class RareSettings(Section):
    images: Count
    below: Share
    output: Share
    weight: Positive
    practice: Positive


class RefereedSettings(MethodSettings):
    steps: Count
    noise_scale: Positive
    drafts: Count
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
