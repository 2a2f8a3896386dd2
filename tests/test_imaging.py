import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from fuzzgan.domains.domain import Domain
from fuzzgan.domains.ink import INK
from fuzzgan.domains.operations import affine_flow, blur, edges, smooth, warp
from fuzzgan.domains.photos import PHOTOS
from tests.making import stripes


def test_smooth_is_bicubic_interpolation():
    field, like = torch.randn(2, 3, 4, 5), torch.empty(2, 1, 13, 18)
    expected = F.interpolate(field, (13, 18), mode="bicubic")
    torch.testing.assert_close(smooth(field, like), expected, atol=1e-5, rtol=0)


def test_warp_by_one_pixel():
    images = torch.rand(1, 2, 5, 8)
    flow = torch.tensor([2 / 8, 0]).view(1, 2, 1, 1)
    torch.testing.assert_close(warp(images, flow)[..., :-1], images[..., 1:])


def test_a_quarter_turn():
    images, zero = torch.rand(1, 1, 6, 6), torch.zeros(1, 1, 1, 1)
    flow = affine_flow(images, zero + torch.pi / 2, zero + 1, zero, zero)
    torch.testing.assert_close(warp(images, flow), images.rot90(1, (2, 3)))


def test_blur_matches_scipy():
    image, taps = torch.rand(5, 7), torch.tensor([1.0, 2, 1]) / 4
    expected = ndimage.convolve(image.numpy(), taps.outer(taps).numpy(), mode="nearest")
    assert blur(image[None, None])[0, 0].numpy() == pytest.approx(expected, abs=1e-6)


def test_edges_of_a_step():
    step = torch.tensor([0.0, 0, 1, 1]).expand(1, 1, 3, 4)
    assert edges(step)[0, 0, 1].tolist() == [0, 0.5, 0.5, 0]


@pytest.mark.parametrize("lessons", [INK, PHOTOS])
@given(st.integers(1, 40), st.sampled_from([(1, 9, 9), (3, 8, 15)]))
def test_a_judges_images_are_valid_for_any_batch(lessons, count, shape):
    images, labels = stripes(count, shape, 3).on("cpu")
    for changed in (lessons.vary(images, 1), lessons.spoil(images, labels)):
        assert changed.shape == images.shape
        assert 0 <= changed.min() <= changed.max() <= 1


@pytest.mark.parametrize("count", [10, 11, 32, 41])
def test_every_way_of_spoiling_gets_its_share(count):
    spoilers = [lambda first, _, n=n: torch.full_like(first, n / 10) for n in range(10)]
    spoil = Domain(None, None, spoilers, (), None).spoil
    _, shares = spoil(*stripes(count, (1, 4, 4), 3).on("cpu"))[:, 0, 0, 0].unique(
        return_counts=True
    )
    assert len(shares) == 10
    assert shares.max() - shares.min() <= 1
