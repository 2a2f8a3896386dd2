from typing import Annotated, Literal

from pydantic import Field

from fuzzgan.settings import Count, Section, Share, Weight

# The layers whose neurons count, for each target.
LAYERS = {
    "lenet1": ("conv1", "pool1", "conv2", "pool2", "logits", "softmax"),
    "vgg11": (
        *("conv1", "pool1", "conv2", "pool2", "conv3", "conv4", "pool3", "conv5", "conv6"),
        *("pool4", "conv7", "conv8", "pool5", "dense", "logits"),
    ),
}
# The two columns of Table II.
Architecture = Literal["mnist", "lsun"]


class TargetSettings(Section):
    network: Literal["lenet1", "vgg11"]
    width: Count


class BackboneSettings(Section):
    model: str
    weights: str
    side: Annotated[Count, Field(ge=32)]


class StrokeBounds(Section):
    kind: Literal["strokes"]
    max_warp: Weight
    max_stroke_pixels: Weight
    max_fade: Share


class CameraBounds(Section):
    kind: Literal["camera"]
    max_view: Annotated[Share, Field(le=0.25)]
    max_exposure_stops: Weight
    max_warmth_stops: Weight
    max_saturation: Share
    max_contrast: Share
    max_haze: Share
    max_defocus: Share
    max_shake: Share
    max_noise: Share
