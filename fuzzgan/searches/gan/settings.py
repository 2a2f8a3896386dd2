from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, CountOrZero, Positive, Section, Share, Weight
from fuzzgan.networks.backbone import BackboneSettings

# The two columns of Table II.
Architecture = Literal["mnist", "lsun"]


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
