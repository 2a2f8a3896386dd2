"""A .safetensors file that holds one of the pipeline's own targets."""

from contextlib import suppress

import torch
from torch import nn

from fuzzgan.classifiers.settings import Request
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.networks.targets import TARGET_KINDS
from fuzzgan.networks.weights import load_network


def from_pipeline(request: Request) -> nn.Module | None:
    if (file := request.root / request.settings.model).suffix != ".safetensors":
        return None
    if not file.is_file():
        raise FuzzGANError(f"The model {file} does not exist.")
    with suppress(FuzzGANError):  # It holds plain weights.
        return load_network(TARGET_KINDS, file, Compute(torch.device("cpu"), seed=0))
    return None
