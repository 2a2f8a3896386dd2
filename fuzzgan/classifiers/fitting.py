"""Working out what input a user's model takes, where the user has not said."""

import re
from collections import Counter
from collections.abc import Sequence
from math import floor

from torch import Tensor, nn

from fuzzgan.classifiers.adapter import Adapter, HeadChoice
from fuzzgan.classifiers.formats.timm import published
from fuzzgan.classifiers.loading import QUANTISED, is_quantised
from fuzzgan.classifiers.settings import MAX_SIDE, ModelSettings, Preprocessing
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import is_grey
from fuzzgan.data.pictures import Framing

TIMM_MODES = {"center": "cover", "squash": "stretch", "border": "within"}
TIMM_CROP_SHARE = 0.875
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


def choose_framing(
    settings: ModelSettings,
    model: nn.Module,
    size: tuple[int, int],
    sizes: Sequence[tuple[int, int]],
) -> Framing:
    """timm's models get timm's own, unless they were trained on images of another, ready size."""
    known, resize = published(settings, model), settings.resize
    if known and settings.weights and size != tuple(known["input_size"][1:]):
        known = {} if 2 * list(sizes).count(size) > len(sizes) else known
    fields = {"interpolation": settings.interpolation or known.get("interpolation", "bilinear")}
    if resize is None and known:
        mode = TIMM_MODES[known.get("crop_mode") or "center"]
        share = known.get("crop_pct") or TIMM_CROP_SHARE
        fields |= {"mode": mode, "scaled": [floor(side / share) for side in size]}
        if mode == "within":
            fields["fill"] = [round(255 * value) for value in settings.mean or known["mean"]]
    elif resize is None or isinstance(resize, str):
        fields |= {"mode": "cover" if resize == "crop" else "stretch", "scaled": size}
    elif not settings.size and not published(settings, model):
        raise FuzzGANError("--resize is the size before cropping. Give the crop's with --size.")
    elif isinstance(resize, int):
        fields |= {"mode": "cover", "scaled": (resize, resize)}
    else:
        fields |= {"mode": "stretch", "scaled": resize}
    return Framing.model_validate(fields)


def _is_about_shape(cause: BaseException | None) -> bool:
    could_be = isinstance(cause, RuntimeError | ValueError | AssertionError)
    return could_be and bool(re.search(SHAPE_WORDS, str(cause), re.IGNORECASE))


def _advice(model: nn.Module, errors: list[FuzzGANError]) -> str:
    """Only what the errors bear out."""
    for pattern, advice in CAUSES.items():
        if re.search(pattern, str(errors[0])):
            return f"{errors[0]}\n{advice}"
    # The other number of channels may have failed only for being wrong.
    if others := [error for error in errors if not _is_about_shape(error.__cause__)]:
        return QUANTISED if is_quantised(model) else str(others[0])
    return "\n".join([*map(str, errors), "Check --size, and that --mean has one value a channel."])


def fit(
    settings: ModelSettings,
    model: nn.Module,
    size: tuple[int, int],
    probe: Tensor,
    choose: HeadChoice,
) -> Adapter:
    """Tries the channels that `probe` shows, then the other number."""
    known = published(settings, model)
    mean, std = settings.mean or known.get("mean", [0]), settings.std or known.get("std", [1])
    failures = []
    for channels in (1, 3) if is_grey(probe) else (3, 1):
        if channels == 1 and 3 in (len(settings.mean or ()), len(settings.std or ())):
            continue
        # timm's three values serve a one-channel model as their mean.
        values = [v if channels == 3 else [sum(v) / len(v)] for v in (list(mean), list(std))]
        fields = {"channels": channels, "size": size, "mean": values[0], "std": values[1]}
        order = settings.channel_order if channels == 3 else None
        preprocessing = Preprocessing.model_validate(fields | {"channel_order": order or "rgb"})
        try:
            return Adapter(model, preprocessing, probe, choose)
        except FuzzGANError as error:
            failures.append(error)
    raise FuzzGANError(_advice(model, failures))
