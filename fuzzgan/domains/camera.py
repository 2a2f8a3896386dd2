"""The bounded edit of photos."""

from math import ceil
from typing import Annotated, ClassVar, Literal

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from fuzzgan.core.settings import Share, Weight
from fuzzgan.domains.changes import DISPLAY_GAMMA
from fuzzgan.domains.domain import Edit, Editing
from fuzzgan.domains.operations import blur, coordinates, resized, smooth, warp

HAZE_BRIGHTNESS = 0.8
SHAKE_PIXELS = 5
# Blur and shake are sized for this side, and grow with a larger image, as a lens's do.
BLUR_SIDE = 64


class Camera(Edit):
    """For photos. Light, haze and focus vary smoothly over the image, and have no colour.

    Viewpoint, shake, sensor noise, white balance, saturation and contrast are one setting each.
    White balance runs only from blue to amber, so no edit casts green or purple.
    """

    fields: ClassVar[int] = 14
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

    def on(self, images: Tensor) -> Editing:
        size = images.shape[2], images.shape[3]
        shrink = min(1, BLUR_SIDE / max(size))
        small = resized(images, (ceil(shrink * size[0]), ceil(shrink * size[1])))
        detail = images - resized(blur(blur(small)), size)
        across, down = (resized(_streak(small, axis), size) - images for axis in (3, 2))
        noise = torch.randn_like(images[:, :1])
        grey = images.mean(1, keepdim=True)
        middle = grey.mean((2, 3), keepdim=True)
        # 1 for red, 0 for green, -1 for blue; 0 for a grey image's one channel.
        amber = (images.shape[1] // 2 - torch.arange(images.shape[1], device=images.device)).view(
            1, -1, 1, 1
        )

        def edit(fields: Tensor) -> Tensor:
            light, haze, focus = smooth(fields[:, :3], images).clamp(-1, 1).chunk(3, 1)
            overall = fields[:, 3:].mean((2, 3), keepdim=True)
            warmth, saturation, contrast, shake, gain = overall[:, :5].chunk(5, 1)
            seen = images + self.max_saturation * saturation * (images - grey)
            # Sharpening is held to half, since more of it rings.
            seen = seen + self.max_defocus * torch.minimum(focus, focus / 2) * detail
            seen = seen + self.max_shake * shake * torch.where(shake >= 0, across, -down)
            seen = seen + self.max_noise * gain.clamp_min(0) * noise
            seen = seen + self.max_haze * haze.clamp_min(0) * (HAZE_BRIGHTNESS - seen)
            seen = seen + self.max_contrast * contrast * (seen - middle)
            stops = self.max_exposure_stops * light + self.max_warmth_stops * warmth * amber
            seen = (seen * torch.exp2(stops / DISPLAY_GAMMA)).clamp(0, 1)
            return warp(seen, _view_flow(images, self.max_view * overall[:, 5:]))

        return edit


def _streak(images: Tensor, axis: int) -> Tensor:
    """Motion blur over SHAKE_PIXELS along one axis."""
    reach = SHAKE_PIXELS // 2
    padded = F.pad(images, (reach, reach, 0, 0) if axis == 3 else (0, 0, reach, reach), "replicate")
    return padded.unfold(axis, SHAKE_PIXELS, 1).mean(-1)


def _view_flow(images: Tensor, view: Tensor) -> Tensor:
    """Zoom, roll, pan and tilt as a homography, so that straight lines stay straight."""
    place = coordinates(images)
    zoom, roll, shift, slant = torch.split(view, [1, 1, 2, 2], 1)
    turned = torch.cat([-place[:, 1:], place[:, :1]], 1)
    moved = (1 - zoom) * place + roll * turned + shift
    moved = moved / (1 + (slant * place).sum(1, keepdim=True) / 2)
    # Zoom in until the frame is filled. An editor would learn to use a smeared border.
    overhang = (moved.abs() / place.amax((2, 3), keepdim=True)).amax((1, 2, 3), keepdim=True)
    return moved / overhang.clamp_min(1) - place
