"""torchvision:NAME, or torchvision:NAME.WEIGHTS for others than its default."""

from fractions import Fraction
from typing import Any

import torch
from torch import nn

from fuzzgan.classifiers.published import Cropping, Published, publish
from fuzzgan.classifiers.settings import Request
from fuzzgan.classifiers.state import read_state
from fuzzgan.classifiers.trace import WEIGHTED
from fuzzgan.core.errors import FuzzGANError, some

# These have auxiliary heads, and shift their input if they were pretrained.
INCEPTIONS = ("googlenet", "inception_v3")


def _suited(name: str, request: Request) -> dict[str, Any]:
    """The options under which the user's weights fit."""
    from torchvision.models import get_model

    assert request.weights is not None
    options: dict[str, Any] = {"init_weights": False, "transform_input": True}
    options = options if name in INCEPTIONS else {}
    outline = get_model(name, **options)
    state = read_state(request.weights, outline, request.settings.weights_key, request.usual_key)
    *_, last = (n for n, module in outline.named_modules() if isinstance(module, WEIGHTED))
    if isinstance(head := state.state.get(f"{last}.weight"), torch.Tensor):
        options["num_classes"] = len(head)
    if name in INCEPTIONS:
        options["aux_logits"] = any(key.lower().startswith("aux") for key in state.state)
    return options


def from_torchvision(request: Request) -> nn.Module | None:
    if (asked := request.settings.model.removeprefix("torchvision:")) == request.settings.model:
        return None
    from torchvision import models  # It takes seconds.

    name, _, tag = asked.lower().partition(".")
    if name not in models.list_models(models):
        raise FuzzGANError(f"torchvision has no classifier called {name}.")
    known = models.get_model_weights(name).__members__
    if not (weights := known.get(tag.upper() or "DEFAULT")):
        raise FuzzGANError(f"torchvision's {name} has no weights {tag}. It has: {some(known)}")
    options = _suited(name, request) if request.weights else {"weights": weights}
    transform, model = weights.transforms(), models.get_model(name, **options)
    (side,), (scaled,) = transform.crop_size, transform.resize_size
    facts = Published(
        size=(side, side),
        is_fixed=name.startswith(("vit", "maxvit")),
        mean=transform.mean,
        std=transform.std,
        cropping=Cropping("cover", Fraction(side, scaled), transform.interpolation.value),
        architecture=f"torchvision:{name}",
        classes=None if request.weights else weights.meta["categories"],
        is_pretrained=not request.weights,
    )
    classifier: nn.Module = publish(model, facts)
    return classifier
