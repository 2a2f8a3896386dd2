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


HUB_FILE, HUB_SECONDS = "model.safetensors", 5
REMEDY = "Offline, set that backbone's weights to the path of a local .safetensors file."


def pretrained_file(weights: str, root: Path, remedy: str = REMEDY) -> Path:
    """`weights` is a safetensors file, relative to `root`, or else a Hugging Face model."""
    try:
        if weights.endswith(".safetensors"):
            (path := root / Path(weights).expanduser()).stat()
            return path
        import huggingface_hub as hub  # Slow to import.

        if not isinstance(cached := hub.try_to_load_from_cache(weights, HUB_FILE), str):
            # A download would retry for minutes on a network that does not answer.
            hub.get_hf_file_metadata(hub.hf_hub_url(weights, HUB_FILE), timeout=HUB_SECONDS)
            cached = hub.hf_hub_download(weights, HUB_FILE)
        return Path(cached)
    except Exception as error:  # The hub's errors share no narrower base.
        raise FuzzGANError(f"Cannot get the weights {weights}: {error!s:.300}\n{remedy}") from error


def _create(model: str, side: int, **options: Any) -> Any:
    import timm  # It takes seconds, and only photos need it.

    try:
        described = timm.get_pretrained_cfg(model)
        if described is None:
            raise RuntimeError("it knows no such model")
        if described.fixed_input_size:
            options["img_size"] = side
        return timm.create_model(model, **options)
    except (RuntimeError, KeyError, SafetensorError) as error:
        raise FuzzGANError(f"timm cannot make the backbone {model}: {error!s:.300}") from error


def pretrained_model(model: str, side: int, weights: Path) -> Any:
    """With its own head: given another, timm lets missing weights pass in silence.

    timm fits a transformer's positions to our side.
    """
    overlay = {"file": str(weights), "custom_load": False}
    with torch.random.fork_rng([]):
        return _create(model, side, pretrained=True, pretrained_cfg_overlay=overlay)


class Backbone(nn.Module):
    """Its weights are random until `load` is called."""

    mean: Tensor
    std: Tensor

    def __init__(self, model: str, side: int) -> None:
        super().__init__()
        self.label, self.side = model, side
        self.model = _create(model, side, num_classes=0)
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

    def load(self, weights: str, root: Path) -> None:
        pretrained = pretrained_model(self.label, self.side, pretrained_file(weights, root))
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
