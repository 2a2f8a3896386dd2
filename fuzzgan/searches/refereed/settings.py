from typing import Annotated

from pydantic import Field

from fuzzgan.core.settings import Count, CountOrZero, Positive, Section, Share, Weight
from fuzzgan.domains.camera import Camera
from fuzzgan.domains.ink import Strokes
from fuzzgan.searches.gan.settings import MethodSettings
from fuzzgan.training.peers import PeerSettings


class EditSettings(Section):
    """With no `rounds` of gradients, it is the one-pass editor."""

    width: Count
    rounds: CountOrZero
    cell_pixels: Count
    jitter: Weight
    bounds: Annotated[Strokes | Camera, Field(discriminator="kind")]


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
    # Runs of 0.1.0 were stored without these.
    stand_ins: PeerSettings | None = None
    stand_in_weight: Weight = 0
    change_weight: Weight = 0
    memory: CountOrZero = 0
    natural_radii: Weight = 1
    natural_weight: Weight = 0
