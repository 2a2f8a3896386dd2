"""Working out what input a user's model takes, where the user has not said."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from fuzzgan.errors import FuzzGANError
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.settings import MAX_SIDE, ModelSettings, Preprocessing


def published(settings: ModelSettings, model: nn.Module) -> dict[str, Any]:
    """What timm says of the input, for a model that was asked of timm by name."""
    return dict(getattr(model, "pretrained_cfg", {})) if settings.model.startswith("timm:") else {}


def choose_size(
    settings: ModelSettings, model: nn.Module, sizes: Sequence[tuple[int, int]]
) -> tuple[int, int]:
    """`sizes` are those of a sample of the images. Most of them must agree, unless timm knows."""
    if settings.size:
        return settings.size
    (usual, count), known = Counter(sizes).most_common(1)[0], published(settings, model)
    agreed = 2 * count > len(sizes)
    if known:
        _, height, width = known["input_size"]
        free = settings.weights and not known.get("fixed_input_size")
        return usual if free and agreed and max(usual) < height else (height, width)
    if not agreed or max(usual) > MAX_SIDE:
        reason = f"are larger than {MAX_SIDE} pixels" if agreed else "have mixed sizes"
        raise FuzzGANError(f"The images {reason}. Give the size that the model takes with --size.")
    return usual


def fit(
    settings: ModelSettings,
    model: nn.Module,
    size: tuple[int, int],
    probe: Tensor,
    classes: int | None,
) -> Adapter:
    """Tries the channels that `probe` shows, then the other number."""
    known = published(settings, model)
    mean, std = settings.mean or known.get("mean", [0]), settings.std or known.get("std", [1])
    is_grey = bool((probe == probe[:, :1]).all())
    failures = []
    for channels in (1, 3) if is_grey else (3, 1):
        if channels == 1 and 3 in (len(settings.mean or ()), len(settings.std or ())):
            continue
        # timm's three values serve a one-channel model as their mean.
        values = [v if channels == 3 else [sum(v) / len(v)] for v in (list(mean), list(std))]
        preprocessing = Preprocessing.model_validate(
            {"channels": channels, "size": size, "mean": values[0], "std": values[1]}
        )
        try:
            return Adapter(model, preprocessing, probe, classes)
        except FuzzGANError as error:
            failures.append(str(error))
    raise FuzzGANError(
        "\n".join([*failures, "Check --size, and that --mean has one value a channel."])
    )
