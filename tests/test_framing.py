"""Images reach a model as timm's and torchvision's own transforms would give them."""

import numpy as np
import pytest
import timm
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torch import nn
from torchvision import transforms

import fuzzgan
from fuzzgan.classifiers.fitting import choose_framing
from fuzzgan.classifiers.formats.timm import described_by
from fuzzgan.classifiers.published import publish
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.pictures import open_picture, planes

SIDES = st.integers(20, 400)


def picture(height, width):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def ours(image, size, model=None, /, **options):
    settings = ModelSettings(model="timm:any" if model else "any", **options)
    framing = choose_framing(settings, model or nn.Identity(), size, [image.size[::-1]])
    return planes(image, (3, *size), framing)


def described(name):
    model = nn.Identity()
    model.pretrained_cfg = timm.get_pretrained_cfg(name).to_dict()
    return publish(model, described_by(model.pretrained_cfg, ModelSettings(model="timm:any")))


def one_of_each_kind():
    kinds = {}
    for name in timm.list_pretrained():
        about = timm.get_pretrained_cfg(name)
        square, share = about.input_size[1] == about.input_size[2], about.crop_pct
        kinds.setdefault((about.crop_mode, about.interpolation, square, np.sign(share - 1)), name)
    return list(kinds.values())


@pytest.mark.parametrize("name", one_of_each_kind())
def test_timms_models_get_timms_transform(name):
    config = timm.data.resolve_data_config(pretrained_cfg=(model := described(name)).pretrained_cfg)
    theirs = timm.data.create_transform(**config, normalize=False)
    for image in (picture(150, 150), picture(333, 500), picture(501, 130)):
        assert np.array_equal(ours(image, config["input_size"][1:], model), theirs(image))


@given(
    sides=st.tuples(SIDES, SIDES),
    resize=st.sampled_from([256, 33, (256, 256), (40, 51), 20]),
    size=st.sampled_from([(224, 224), (32, 32), (25, 30)]),
    interpolation=st.sampled_from(["bilinear", "bicubic", "nearest"]),
)
def test_resize_and_crop_are_torchvisions(sides, resize, size, interpolation):
    steps = transforms.Resize(resize, transforms.InterpolationMode(interpolation))
    theirs = transforms.Compose([steps, transforms.CenterCrop(size), transforms.PILToTensor()])
    typed = str(resize) if isinstance(resize, int) else "{}x{}".format(*resize)
    found = ours(
        image := picture(*sides), size, size=size, resize=typed, interpolation=interpolation
    )
    assert np.array_equal(found, theirs(image))


def test_an_ordinary_jpeg_is_decoded_whole(tmp_path):
    picture(900, 1200).save(path := tmp_path / "a.jpg")
    assert open_picture(path, lambda _: 1, side=64).size == (1200, 900)


def test_images_that_a_timm_model_was_trained_on_as_they_are_stay_whole():
    image, model = picture(64, 64), described("resnet18")
    assert np.array_equal(ours(image, (64, 64), model, weights="w.pt").transpose(1, 2, 0), image)
    with pytest.raises(FuzzGANError, match="--size"):
        ours(image, (64, 64), resize=256)


@pytest.mark.slow
def test_a_suites_pixels_are_never_cropped_again(call):
    model = fuzzgan.Model("net.py:build", "frail.safetensors", size=(12, 18), resize=(20, 30))
    replayed = fuzzgan.replay("run/suite", model)
    assert (replayed.accuracy, replayed.resampled) == (0, False)
    assert fuzzgan.measure_coverage(model, "run/suite").criteria == (
        fuzzgan.measure_coverage(fuzzgan.Model(model.source, model.weights), "run/suite").criteria
    )
