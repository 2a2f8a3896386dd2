"""A timm model without its head, for images in [0, 1] of any size."""

from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import Field
from safetensors import SafetensorError
from torch import Tensor, nn

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, Section
from fuzzgan.domains.operations import resized


class BackboneSettings(Section):
    model: str
    weights: str
    side: Annotated[Count, Field(ge=32)]


REMEDY = "Offline, set that backbone's weights to the path of a local .safetensors file."


def pretrained_file(weights: str, root: Path, remedy: str = REMEDY) -> Path:
    """`weights` is a safetensors file, relative to `root`, or else a Hugging Face model."""
    try:
        if weights.endswith(".safetensors"):
            (path := root / Path(weights).expanduser()).stat()
            return path
        from huggingface_hub import hf_hub_download  # Slow to import.

        return Path(hf_hub_download(weights, "model.safetensors"))
    except Exception as error:  # The hub's errors share no narrower base.
        raise FuzzGANError(f"Cannot get the weights {weights}: {error}\n{remedy}") from error


class Backbone(nn.Module):
    """Its weights are random until `load` is called."""

    mean: Tensor
    std: Tensor

    def __init__(self, model: str, side: int) -> None:
        super().__init__()
        self.label, self.side = model, side
        self.model = self._create(num_classes=0)
        for name in ("mean", "std"):
            values = torch.tensor(self.model.pretrained_cfg[name]).view(3, 1, 1)
            self.register_buffer(name, values, persistent=False)
        try:
            with torch.no_grad():
                self.width = self.eval()(torch.zeros(1, 3, side, side)).shape[1]
        except (AssertionError, RuntimeError) as error:
            raise FuzzGANError(
                f"The backbone {model} cannot take a side of {side}: {error}"
            ) from error

    def _create(self, **options: Any) -> Any:
        import timm  # It takes seconds, and only photos need it.

        try:
            described = timm.get_pretrained_cfg(self.label)
            if described is None:
                raise RuntimeError("it knows no such model")
            if described.fixed_input_size:
                options["img_size"] = self.side
            return timm.create_model(self.label, **options)
        except (RuntimeError, KeyError, SafetensorError) as error:
            raise FuzzGANError(
                f"timm cannot make the backbone {self.label}: {error!s:.300}"
            ) from error

    def load(self, weights: str, root: Path) -> None:
        """timm fits a transformer's positions to our side."""
        overlay = {"file": str(pretrained_file(weights, root)), "custom_load": False}
        # With its own head: given another, timm lets missing weights pass in silence.
        with torch.random.fork_rng([]):
            pretrained = self._create(pretrained=True, pretrained_cfg_overlay=overlay)
        pretrained.reset_classifier(0)
        self.model.load_state_dict(pretrained.state_dict())

    def _prepared(self, images: Tensor) -> Tensor:
        if images.shape[2:] != (self.side, self.side):
            images = resized(images, (self.side, self.side))
        return ((images - self.mean) / self.std).contiguous(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        if not len(images):  # Transformers cannot reshape an empty batch.
            return images.new_zeros(0, self.width)
        features: Tensor = self.model(self._prepared(images))
        return features

    def maps(self, images: Tensor, count: int) -> list[Tensor]:
        """The first feature maps, from the finest. Later layers do not run."""
        found: list[Tensor] = self.model.forward_intermediates(
            self._prepared(images), list(range(count)), stop_early=True, intermediates_only=True
        )
        return found
