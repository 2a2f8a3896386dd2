import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fuzzgan.domains.camera import Camera
from fuzzgan.domains.operations import coordinates

STILL = dict.fromkeys(Camera.model_fields, 0) | {"kind": "camera"}
WIDE = Camera(
    **dict(zip(STILL, ["camera", 0.12, 1.25, 0.4, 0.5, 0.25, 0.3, 0.8, 0.5, 0.01], strict=True))
)


def extreme_fields(seed):
    torch.manual_seed(seed)
    return (4 * (torch.randn(4, Camera.fields, 3, 3) + torch.randn(4, Camera.fields, 1, 1))).tanh()


@pytest.mark.parametrize("channels", [1, 3])
def test_zero_fields_change_nothing(channels):
    images = torch.rand(2, channels, 12, 16)
    torch.testing.assert_close(WIDE.on(images)(torch.zeros(2, Camera.fields, 3, 4)), images)


def test_a_stop_doubles_the_light():
    camera = Camera(**STILL | {"max_exposure_stops": 1})
    edited = camera.on(torch.full((1, 3, 8, 8), 0.4))(torch.ones(1, Camera.fields, 2, 2))
    torch.testing.assert_close(edited**2.2, torch.full_like(edited, 2 * 0.4**2.2))


@given(st.integers(0, 1000))
def test_grey_gets_one_cast_for_the_whole_image_and_never_green_or_purple(seed):
    fields = extreme_fields(seed)
    grey = (0.1 + 0.1 * torch.rand(4, 1, 16, 16)).expand(-1, 3, -1, -1)
    red, green, blue = WIDE.on(grey)(fields).unbind(1)
    torch.testing.assert_close((red * blue).sqrt(), green)
    cast = (red / blue).flatten(1)
    torch.testing.assert_close(cast.amax(1), cast.amin(1))
    assert (cast.log2().abs() * 2.2 <= 2 * WIDE.max_warmth_stops + 1e-4).all()


@given(st.integers(0, 1000))
def test_straight_lines_stay_straight_up_to_the_frame(seed):
    # Each pixel holds its own position, so the edited image shows where it was read from.
    ramp = (coordinates(torch.empty(1, 1, 41, 41)) + 1) / 2
    camera = Camera(**STILL | {"max_view": 0.12})
    x, y = camera.on(ramp.expand(4, -1, -1, -1))(extreme_fields(seed))[:, :, 0, [0, 20, 40]].unbind(
        1
    )
    bend = (x[:, 1] - x[:, 0]) * (y[:, 2] - y[:, 0]) - (x[:, 2] - x[:, 0]) * (y[:, 1] - y[:, 0])
    assert bend.abs().max() < 1e-5
    assert (x[:, 1] != 0.5).any()


def test_blur_grows_with_a_larger_image():
    def blurred_share(side):
        edge = torch.zeros(1, 3, side, side)
        edge[..., side // 2 :] = 1
        fields = torch.zeros(1, Camera.fields, 4, 4)
        fields[:, 2] = -1
        camera = Camera(**STILL | {"max_defocus": 1})
        return (camera.on(edge)(fields) - edge).abs().mean().item()

    assert blurred_share(256) == pytest.approx(blurred_share(64), rel=0.25)
