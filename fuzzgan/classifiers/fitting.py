"""Working out what input a user's model takes, where the user has not said."""

import re
from collections import Counter
from collections.abc import Sequence
from math import floor
from typing import Any

from torch import Tensor, nn

from fuzzgan.classifiers.adapter import Adapter, HeadChoice
from fuzzgan.classifiers.published import published
from fuzzgan.classifiers.settings import MAX_SIDE, ModelSettings, Preprocessing
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import is_grey
from fuzzgan.data.pictures import Framing

SHAPE_WORDS = r"shape|size|channel|dimension|height|width|doesn't match|divisible|too small"
CAUSES = {
    r'forward\(\) (missing|takes|got)|missing the required "forward"': (
        "It is called with a batch of images and nothing else. Wrap it in a module whose "
        "forward(self, images) supplies the rest."
    ),
    r"same device|not compiled with CUDA|NVIDIA driver|No CUDA GPUs|Input type \(torch\.": (
        "It uses a device of its own choosing. Make its tensors on the input's device, or name "
        "that one with --set device=NAME."
    ),
}


def choose_size(
    settings: ModelSettings, model: nn.Module, sizes: Sequence[tuple[int, int]]
) -> tuple[int, int]:
    """`sizes` are those of a sample of the images. Most must agree, unless the model says."""
    known = published(model)
    if known.size and known.is_fixed:
        if settings.size not in (None, known.size):
            raise FuzzGANError("The model takes only {}x{}. Leave out --size.".format(*known.size))
        return known.size
    if settings.size:
        return settings.size
    usual, count = Counter(sizes).most_common(1)[0]
    agreed = 2 * count > len(sizes)
    if known.size:
        return usual if settings.weights and agreed and max(usual) < known.size[0] else known.size
    if not agreed or max(usual) > MAX_SIDE:
        reason = f"are larger than {MAX_SIDE} pixels" if agreed else "have mixed sizes"
        raise FuzzGANError(f"The images {reason}. Give the size that the model takes with --size.")
    return usual


def choose_framing(
    settings: ModelSettings,
    model: nn.Module,
    size: tuple[int, int],
    sizes: Sequence[tuple[int, int]],
) -> Framing:
    """A library's models get its own, unless they were trained on images of another, ready size."""
    known, resize = published(model), settings.resize
    is_ready = settings.weights and size != known.size and 2 * list(sizes).count(size) > len(sizes)
    cropping = None if is_ready else known.cropping
    usual = cropping.interpolation if cropping else "bilinear"
    fields: dict[str, Any] = {"interpolation": settings.interpolation or usual}
    if resize is None and cropping:
        fields |= {"mode": cropping.mode, "scaled": [floor(side / cropping.share) for side in size]}
        if cropping.mode == "within":
            fields["fill"] = [round(255 * value) for value in settings.mean or known.mean or [0]]
    elif resize is None or isinstance(resize, str):
        fields |= {"mode": "cover" if resize == "crop" else "stretch", "scaled": size}
    elif not settings.size and not known.size:
        raise FuzzGANError("--resize is the size before cropping. Give the crop's with --size.")
    elif isinstance(resize, int):
        fields |= {"mode": "cover", "scaled": (resize, resize)}
    else:
        fields |= {"mode": "stretch", "scaled": resize}
    return Framing.model_validate(fields)


def _is_about_shape(cause: BaseException | None) -> bool:
    could_be = isinstance(cause, RuntimeError | ValueError | AssertionError)
    return could_be and bool(re.search(SHAPE_WORDS, str(cause), re.IGNORECASE))


def _advice(errors: list[FuzzGANError]) -> str:
    """Only what the errors bear out."""
    for pattern, advice in CAUSES.items():
        if re.search(pattern, str(errors[0])):
            return f"{errors[0]}\n{advice}"
    # The other number of channels may have failed only for being wrong.
    if others := [error for error in errors if not _is_about_shape(error.__cause__)]:
        return str(others[0])
    return "\n".join([*map(str, errors), "Check --size, and that --mean has one value a channel."])


def fit(
    settings: ModelSettings,
    model: nn.Module,
    size: tuple[int, int],
    probe: Tensor,
    choose: HeadChoice,
) -> Adapter:
    """Tries the channels that `probe` shows, then the other number."""
    known, failures = published(model), []
    if known.takes_pixels and (settings.mean or settings.std):
        raise FuzzGANError(
            "The model takes uint8 pixels, and normalises them itself. Leave out --mean and --std."
        )
    mean, std = settings.mean or known.mean or [0], settings.std or known.std or [1]
    if known.channels == 1 and 3 in (len(mean), len(std)):
        raise FuzzGANError("The model takes one channel, so give one --mean and one --std.")
    for channels in [known.channels] if known.channels else (1, 3) if is_grey(probe) else (3, 1):
        if channels == 1 and 3 in (len(settings.mean or ()), len(settings.std or ())):
            continue
        # timm's three values serve a one-channel model as their mean.
        values = [v if channels == 3 else [sum(v) / len(v)] for v in (list(mean), list(std))]
        fields = {"channels": channels, "size": size, "mean": values[0], "std": values[1]}
        order = (settings.channel_order or known.channel_order) if channels == 3 else None
        preprocessing = Preprocessing.model_validate(fields | {"channel_order": order or "rgb"})
        try:
            return Adapter(model, preprocessing, probe, choose)
        except FuzzGANError as error:
            failures.append(error)
    raise FuzzGANError(_advice(failures))


def inheriting(
    settings: ModelSettings, model: nn.Module, usual: Preprocessing, is_alike: bool = False
) -> ModelSettings:
    """With the `usual` normalisation where the user gives none.

    One that the model publishes comes first, unless it `is_alike` the model that took the usual.
    """
    if (known := published(model)).takes_pixels or (known.mean and not is_alike):
        return settings
    keys = ("mean", "std", "channel_order")
    return settings.model_copy(
        update={key: getattr(settings, key) or getattr(usual, key) for key in keys}
    )
