from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from fuzzgan.oracle import distances, neighbourhood
from fuzzgan.oracle.distances import NearDuplicates, measure_radii
from fuzzgan.oracle.health import JudgeScore, collapse_problems, judge_problems


def flat(pixels):
    return pixels.flatten(1) / 255


def test_radii_match_scipy(data, smoke, monkeypatch):
    monkeypatch.setattr(distances, "REFERENCE_BLOCK", 70)
    nearest = cdist(flat(data.test.pixels), flat(data.train.pixels)).min(1)
    radii = measure_radii(flat(data.test.pixels), flat(data.train.pixels), smoke.validity)
    assert [radii.distinct, radii.natural] == pytest.approx(
        np.quantile(nearest, [0.5, 0.99]), abs=1e-4
    )


def test_a_dropped_image_drops_no_other():
    pixels = torch.tensor([0, 60, 120, 130], dtype=torch.uint8).view(4, 1, 1, 1)
    assert NearDuplicates(100 / 255).keep(flat(pixels)).tolist() == [True, False, True, False]


@given(st.integers(0, 1000), st.integers(1, 600), st.sampled_from([3, 1000]))
def test_the_greedy_pass_matches_a_plain_loop(seed, count, limit):
    pixels = np.random.default_rng(seed).integers(0, 16, (count, 1, 1, 3), np.uint8) * 17
    between, radius, expected = cdist(*[pixels.reshape(count, 3) / 255] * 2), 0.21, []
    for index in range(count):
        if len(expected) < limit and (between[index, expected] >= radius).all():
            expected.append(index)
    kept = NearDuplicates(radius).keep(flat(torch.from_numpy(pixels)), limit)
    assert kept.nonzero()[:, 0].tolist() == expected


@given(st.integers(0, 1000), st.integers(0, 300), st.sampled_from([3, 100]), st.floats(0.01, 0.9))
def test_skipping_pairs_changes_no_answer(seed, count, size, quantile):
    """Points that vary in a few directions, as images do, and far from the origin."""
    random = np.random.default_rng(seed)
    points = 1 + random.normal(size=(count + 41, size)) / np.arange(1, size + 1)
    known, asked = points[40:], np.vstack([points[:40], points[-1:]])
    nearest = cdist(asked, known).min(1)
    radius = np.quantile(nearest, quantile) + 0.02
    with patch.multiple(neighbourhood, BLOCK=32, SKETCH_SIZE=6, QUERIES_AT_ONCE=16):
        near = neighbourhood.Neighbourhood(radius)
        for part in torch.from_numpy(known).float().split(25):
            near.add(part)
        found = near.holds(torch.from_numpy(asked).float()).numpy()
    clear = abs(nearest - radius) > 1e-3
    assert found[clear].tolist() == (nearest < radius)[clear].tolist()


def test_collapse_is_detected(data, smoke):
    real, test = flat(data.validation.pixels), flat(data.test.pixels)
    assert collapse_problems("m", test, real, 1.0, smoke.validity) == []
    (problem,) = collapse_problems("m", test[:3].repeat(20, 1), real, 1.0, smoke.validity)
    assert "`m` generator has collapsed: 5.0% of 60" in problem


@pytest.mark.parametrize(
    ("score", "reason"),
    [
        (JudgeScore(0.97, 0.95, 0.99), "right on 97.00%"),
        (JudgeScore(0.99, 0.5, 0.99), "passes only 50.0%"),
        (JudgeScore(0.99, 0.95, 0.1), "rejects only 10.0%"),
    ],
)
def test_a_weak_judge_is_detected(smoke, score, reason):
    assert judge_problems("referee", JudgeScore(0.99, 0.95, 0.99), 0.98, smoke.validity) == []
    (problem,) = judge_problems("referee", score, 0.98, smoke.validity)
    assert "too weak" in problem
    assert reason in problem
