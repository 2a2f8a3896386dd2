"""Catching, in seconds, what would make a long run worthless."""

from collections.abc import Sequence
from contextlib import suppress

import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.opaque import require_insides
from fuzzgan.core.errors import FuzzGANError, some, users_code


def gflops(network: Adapter, probe: Tensor) -> float:
    """For one image."""
    with torch.enable_grad(), FlopCounterMode(display=False) as counter:
        network(probe[[0, 0]].requires_grad_())
    return float(counter.get_total_flops()) / 2e9


def check_classes(network: Adapter, classes: Sequence[str], owner: str = "data") -> None:
    if network.classes != len(classes):
        raise FuzzGANError(
            f"The model has {network.classes:,} classes and the {owner} {len(classes):,} "
            f"({some(classes)}). If some have no images, list all of the model's with --classes. "
            "Otherwise check the model's last layer, and look for a stray folder or label."
        )


@torch.no_grad()
def check_outputs(network: Adapter, probe: Tensor) -> None:
    logits = network(probe)
    if not logits.isfinite().all():
        raise FuzzGANError(
            "The model's outputs are NaN or infinite. Look for NaN in its weights, and check "
            "--mean and --std."
        )
    tolerance = max(1e-3, network.rounding) * max(1, logits.abs().max().item())
    if not torch.allclose(network(probe), logits, atol=tolerance):
        raise FuzzGANError(
            "The model's outputs are random, even in evaluation mode. Pass training=self.training "
            "to F.dropout, and turn off any sampling or noise."
        )
    if not torch.allclose(network(probe[:1]), logits[:1], atol=tolerance):
        raise FuzzGANError(
            "The model's answer for an image depends on the rest of its batch. Look for batch "
            "normalisation without running statistics, or a softmax over the wrong axis."
        )


def _gradient(network: Adapter, probe: Tensor) -> Tensor | None:
    with torch.enable_grad(), users_code("Taking the model's gradient"):
        logits = network(images := probe.clone().requires_grad_())
        if logits.requires_grad:
            (logits[:, 1] - logits[:, 0]).sum().backward()
    return images.grad if images.grad is not None and images.grad.any() else None


def has_gradients(network: Adapter, probe: Tensor) -> bool:
    with suppress(FuzzGANError):
        return _gradient(network, probe) is not None
    return False


def check_gradients(network: Adapter, probe: Tensor) -> None:
    require_insides(network.model, "The trained edit", "gradients")
    if (gradient := _gradient(network, probe)) is None:
        raise FuzzGANError(
            "The model gives no gradients with respect to its input, and the edit steers by them. "
            "Remove torch.no_grad(), detach(), NumPy, rounding or quantisation from its forward, "
            "or give --search conditions."
        )
    if not gradient.isfinite().all():
        raise FuzzGANError(
            "The model's gradients are NaN or infinite. Look for a root or logarithm of 0."
        )
