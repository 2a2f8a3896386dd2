"""Asking a model in training for its answers, without disturbing it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn


@contextmanager
def evaluating(network: nn.Module) -> Iterator[None]:
    """No gradients, dropout or new statistics for the block. Each module then has its own mode."""
    modes = {module: module.training for module in network.modules()}
    try:
        with torch.no_grad():
            network.eval()
            yield
    finally:
        for module, mode in modes.items():
            module.training = mode
        torch.clear_autocast_cache()  # Weights that were cast in the block would get no gradient.
