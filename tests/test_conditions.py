"""Each condition against a value worked out by hand, or against torchvision."""

from pathlib import Path

import numpy as np
import pytest
import torch
import torchvision.transforms.v2.functional as vision
from hypothesis import given, strategies
from PIL import Image

from fuzzgan.checking.conditions import DOMAINS, moves_for, read_choices, tried_on
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import changed, default_params, validate
from fuzzgan.domains.conditions import LEVELS, Condition, apply_cause
from fuzzgan.domains.ink import INK
from fuzzgan.domains.photos import PHOTOS
from fuzzgan.params import Own, own_sections

ALL = [*PHOTOS.conditions, *INK.conditions[:4]]
RANDOM = np.random.default_rng(0).integers(0, 256, (10, 14, 3), np.uint8)
SMOOTH = Image.fromarray(RANDOM).resize((56, 40), Image.Resampling.BICUBIC)


def under(cause, values):
    image = values if isinstance(values, Image.Image) else Image.fromarray(np.uint8(values))
    return np.asarray(apply_cause(image, cause, ALL)).astype(int)


def flat(*colour):
    return np.full((20, 20, len(colour)), colour).squeeze()


def dot():
    values = np.zeros((21, 21))
    values[10, 10] = 250
    return values


@pytest.mark.parametrize(
    ("cause", "before", "after"),
    [
        ("exposure 1 stops", [100], [137]),  # 2 ** (1 / 2.2) is 1.37.
        ("exposure -1 stops", [100, 200, 0], [73, 146, 0]),
        ("warmth 8%", [100, 100, 100], [108, 100, 92]),
        ("saturation -100%", [255, 0, 0], [76, 76, 76]),
        ("exposure 1; warmth -10", [100, 100, 100], [123, 137, 151]),
    ],
)
def test_light_by_hand(cause, before, after):
    assert np.array_equal(under(cause, flat(*before)), flat(*after))


def test_the_rest_by_hand():
    assert under("contrast 50%", [[60, 140]]).tolist() == [[40, 160]]
    assert under("shake 4 px", dot())[10, 7:14].tolist() == [0, 50, 50, 50, 50, 50, 0]
    assert under("shadow 40%", flat(100))[0, [0, -1]].tolist() == [100, 60]
    assert under("noise 2%", flat(128, 128, 128)).std() == pytest.approx(5.1, rel=0.05)
    assert np.argwhere(under("shift 10%; lift 5%", dot())).tolist() == [[9, 12]]
    assert under("stroke 1 px", dot()).sum() == 9 * 250
    assert (255 - under("stroke 1 px", 255 - dot())).sum() == 9 * 250
    across = under("defocus 1 px", np.tile(dot()[10], (21, 1)))[10]
    assert (across * (np.arange(21) - 10) ** 2).sum() / across.sum() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("cause", "theirs"),
    [
        ("tilt 10", lambda x: vision.rotate(x, -10, Image.Resampling.BICUBIC)),
        ("zoom 15", lambda x: vision.affine(x, 0, [0, 0], 1.15, 0, Image.Resampling.BICUBIC)),
        ("size -10", lambda x: vision.affine(x, 0, [0, 0], 0.9, 0, Image.Resampling.BICUBIC)),
        ("slant 15", lambda x: vision.affine(x, 0, [0, 0], 1, [15, 0], Image.Resampling.BICUBIC)),
        ("jpeg 40", lambda x: vision.jpeg(x, 40)),
    ],
)
def test_against_torchvision(cause, theirs):
    gap = np.abs(under(cause, SMOOTH) - np.asarray(theirs(SMOOTH)))[8:-8, 8:-8]
    assert gap.mean() < 2.5


@given(strategies.data())
def test_any_move_keeps_the_size_leaves_no_black_corner_and_is_exact_as_text(data):
    recipe = data.draw(strategies.sampled_from(list(DOMAINS)))
    settings = Own(**own_sections(default_params(), recipe, "quick")).conditions
    move = data.draw(strategies.sampled_from(moves_for(recipe, settings, Path(), [])))
    shape = data.draw(strategies.tuples(*[strategies.integers(1, 40)] * 2))
    image = Image.new(data.draw(strategies.sampled_from(["L", "RGB"])), shape, "white")
    level = data.draw(strategies.integers(1, LEVELS))
    changed = move.condition.apply(image, move.strength(level))
    assert np.asarray(changed).min() > 140
    assert apply_cause(image, move.text(level), [move.condition]).tobytes() == changed.tobytes()


def bounds(*choices):
    changes, objects = read_choices(choices)
    sections = changed(own_sections(default_params(), "photos", "quick"), changes)
    moves = moves_for("photos", validate(Own, sections).conditions, Path(), objects)
    return [move.text(LEVELS) for move in moves]


def test_choosing_conditions_and_their_bounds():
    def fog(image, strength):
        return image

    assert bounds("JPEG", " shake") == ["shake 4 px", "jpeg 40 quality"]
    assert bounds("shake", "tilt=5") == ["tilt -5 degrees", "tilt 5 degrees", "shake 4 px"]
    assert bounds("exposure", "exposure=-2:0") == ["exposure -2 stops"]
    assert bounds("noise", "noise=3%", fog, "fog=0.5") == ["fog 0.5", "noise 3%"]
    assert set(bounds()) - set(bounds("tilt=0", "jpeg=off")) == {
        *("tilt -10 degrees", "tilt 10 degrees", "jpeg 40 quality")
    }


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("tlit", "no condition tlit for photos. There are: shadow, tilt"),
        ("tilt=much", "bounds.tilt"),
        ("jpeg=101", "from 1 to 100 quality"),
        ("shake=-1", "from 0 to 200 px"),
        ("gone.py:fog", "no file"),
        (lambda image, _: image, "one word"),
        (7, "no function"),
    ],
)
def test_a_bad_choice_is_named(choice, message):
    with pytest.raises(FuzzGANError, match=message):
        bounds(choice)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda image, _: image.resize((3, 3)), "must keep the size"),
        (lambda image, _: np.asarray(image) / 255, "condition mine"),
        (lambda image, _: np.uint8(np.random.rand(10, 14, 3) * 255), "other pixels each time"),
        (lambda image, _: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_an_unfit_function_is_refused(change, message):
    with pytest.raises(FuzzGANError, match=message):
        tried_on(Condition("mine", change).moves(), torch.from_numpy(RANDOM).permute(2, 0, 1))
