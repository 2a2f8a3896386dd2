"""hf:NAME, or a folder that transformers' save_pretrained wrote."""

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from torch import nn

from fuzzgan.classifiers.published import Cropping, Published, publish
from fuzzgan.classifiers.settings import Request
from fuzzgan.core.errors import FuzzGANError, from_extra, some

# Of the picture that is shown to a processor: wider than high, to tell a crop from a stretch.
HEIGHT, WIDTH = 600, 900
# Levels along a ramp, and across it, so that rounding to bytes evens out.
ALONG, ACROSS = 200, 50
PROCESSOR_FILES = ("preprocessor_config.json", "processor_config.json")


def _watched(processor: Any, channels: int) -> Published:
    """Each architecture reads its settings in its own way, so this measures what it does."""

    def processed(values: NDArray[Any]) -> NDArray[Any]:
        picture = Image.fromarray(values.round().astype(np.uint8))
        given = picture.convert("L") if channels == 1 else picture
        return np.asarray(processor(given, return_tensors="pt")["pixel_values"][0].double())

    blank = np.zeros((HEIGHT, WIDTH, 3))
    black, white, red = (
        np.median(processed(blank + colour), (1, 2)) for colour in (0, 255, [255, 0, 0])
    )
    std = 1 / (white - black)
    is_flipped = ((red - black) * std).argmax() == 2
    down, across = np.mgrid[:HEIGHT, :WIDTH] / np.reshape([HEIGHT, WIDTH], (2, 1, 1))
    ramp = processed((ALONG * down + ACROSS * across)[..., None] + blank)[0]
    slopes = (
        np.polyfit(np.arange(len(line)), line, 1)[0] * std[0] * 255
        for line in (ramp.mean(1), ramp.mean(0))
    )
    high, wide = np.divide([ALONG, ACROSS], list(slopes))
    size = ramp.shape
    is_cover = wide / size[1] > 1.2 * high / size[0]
    resample = Image.Resampling(getattr(processor, "resample", Image.Resampling.BILINEAR))
    return Published(
        size=(size[0], size[1]),
        is_fixed=True,
        channels=channels,
        mean=(-black * std).round(5).tolist(),
        std=std.round(6).tolist(),
        channel_order="bgr" if is_flipped else "rgb",
        cropping=Cropping(
            "cover" if is_cover else "stretch",
            Fraction(size[0], round(high)),
            resample.name.lower(),
        ),
    )


def from_hugging_face(request: Request) -> nn.Module | None:
    name = (spec := request.settings.model).removeprefix("hf:")
    is_local = (folder := request.root / Path(name).expanduser()).joinpath("config.json").is_file()
    if name == spec and not is_local:
        return None
    transformers = from_extra("transformers", "hf", "A Hugging Face model")
    source, options = str(folder) if is_local else name, {"trust_remote_code": False}
    model, report = transformers.AutoModelForImageClassification.from_pretrained(
        source, output_loading_info=True, **options
    )
    if report["missing_keys"] and not request.weights:
        raise FuzzGANError(
            f"{spec} is no trained classifier: it lacks {some(sorted(report['missing_keys']), 3)}."
        )
    facts, config = Published(), model.config
    if not is_local or any((folder / file).is_file() for file in PROCESSOR_FILES):
        processor = transformers.AutoImageProcessor.from_pretrained(source, **options)
        facts = _watched(processor, getattr(config, "num_channels", 3))
    names = [str(config.id2label[index]) for index in range(config.num_labels)]
    is_named = not all(re.fullmatch(r"LABEL_\d+", each) for each in names)
    facts = replace(facts, classes=names if is_named else None, is_fixed=not request.settings.size)
    classifier: nn.Module = publish(model, facts)
    return classifier
