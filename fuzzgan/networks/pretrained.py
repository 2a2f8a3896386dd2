"""Weights that others trained."""

from pathlib import Path

from fuzzgan.errors import FuzzGANError

BACKBONE_REMEDY = "Offline, set that backbone's weights to the path of a local .safetensors file."


def pretrained_file(weights: str, root: Path, remedy: str) -> Path:
    """`weights` is a safetensors file, relative to `root`, or else a Hugging Face model."""
    try:
        if weights.endswith(".safetensors"):
            (path := root / Path(weights).expanduser()).stat()
            return path
        from huggingface_hub import hf_hub_download  # Slow to import.

        return Path(hf_hub_download(weights, "model.safetensors"))
    except Exception as error:  # The hub's errors share no narrower base.
        raise FuzzGANError(f"Cannot get the weights {weights}: {error}\n{remedy}") from error
