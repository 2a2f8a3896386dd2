"""Quantised modules, whose layers give neither floats nor gradients."""

import re
from itertools import chain
from pathlib import Path

import torch
from torch import nn

from fuzzgan.classifiers.checkpoints import read_checkpoint
from fuzzgan.classifiers.opaque import Opaque, from_module
from fuzzgan.classifiers.outputs import tensors_in


def is_quantised(model: nn.Module) -> bool:
    homes = (type(part).__module__ for part in (*model.modules(), *model.parameters()))
    return any(re.search(r"\.quantized\b|^torchao\.|quanto\.", home) for home in homes)


def from_quantised(model: nn.Module, weights: Path | None) -> Opaque:
    """It stays on its own device, since few quantised operations run on another."""
    if weights:
        model.load_state_dict(read_checkpoint(weights))
    numbers = (each.dequantize().detach().cpu() for _, each in tensors_in(model.state_dict()))
    identity = b"".join(each.float().numpy().tobytes() for each in numbers)
    device = next(chain(model.parameters(), model.buffers()), torch.empty(0)).device
    return from_module(model, device, identity)
