"""Equations 1 to 7 of the paper. docs/paper.md explains each reading."""

import torch.nn.functional as F
from torch import Tensor


def discriminator_loss(class_term: Tensor, real_term: Tensor) -> Tensor:
    """Equation 1."""
    return class_term + real_term


def class_loss(class_logits: Tensor, classes: Tensor) -> Tensor:
    """Equation 2."""
    return F.cross_entropy(class_logits, classes)


def real_loss(on_real: Tensor, on_generated: Tensor) -> Tensor:
    """Equation 3, negated so that it is a loss. Both arguments are logits for "real"."""
    return F.softplus(-on_real).mean() + F.softplus(on_generated).mean()


def generator_loss(
    valid_term: Tensor, error_term: Tensor, neuron_term: Tensor, lambda1: float, lambda2: float
) -> Tensor:
    """Equation 4."""
    return valid_term + lambda1 * error_term + lambda2 * neuron_term


def fooling_loss(on_generated: Tensor) -> Tensor:
    """The generator's side of Equation 3, in its non-saturating form."""
    return F.softplus(-on_generated).mean()


def valid_loss(class_term: Tensor, on_generated: Tensor) -> Tensor:
    """Equation 5."""
    return class_term + fooling_loss(on_generated)


def error_loss(target_outputs: Tensor, classes: Tensor) -> Tensor:
    """Equation 6. On logits it has no lower bound."""
    return -F.cross_entropy(target_outputs, classes)


def neuron_loss(layer_outputs: Tensor, index: Tensor) -> Tensor:
    """Equation 7. `layer_outputs` is (N, neurons in the layer)."""
    return F.cross_entropy(layer_outputs, index)
