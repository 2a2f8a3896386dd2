from functools import partial

import numpy as np
import pytest
import torch
from dnn_tip import neuron_coverage as tip
from hypothesis import given
from hypothesis import strategies as st

from fuzzgan.classifiers.classifier import Observation, min_max
from fuzzgan.coverage.deepgauge import Corners, Sections, TopNeurons
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.nlc import LayerCovariance
from fuzzgan.coverage.ranges import measure_ranges
from fuzzgan.coverage.registry import make_criterion
from fuzzgan.searches.refereed.aim import Aim
from fuzzgan.searches.refereed.editor import Editor
from fuzzgan.searches.refereed.one_pass import OnePassEditor

SIZES = [5, 2, 4]


def seen(rows, sizes):
    layers = list(torch.as_tensor(rows, dtype=torch.float32).split(sizes, 1))
    return Observation(layers[-1], layers, ends_in_softmax=False)


def after(criterion, rows, batch=1000):
    for part in torch.as_tensor(rows).split(batch):
        criterion.add(criterion.read(seen(part, criterion.layer_sizes)))
    return criterion


# Neuron 0 runs from 0 to 4, neuron 1 from -1 to 1, and neuron 2 never moves.
RANGES = measure_ranges([seen([[0, -1, 0]], [2, 1]), seen([[4, 1, 0]], [2, 1])])


def test_ranges_by_hand():
    assert [each.tolist() for each in vars(RANGES).values()] == [[0, -1, 0], [4, 1, 0], [2, 1, 0]]


def test_kmnc_by_hand():
    criterion = after(Sections([2, 1], RANGES, 4), [[0, 2, 0], [4, 0, 0], [0.5, -3, 1]])
    assert criterion.covered.reshape(3, 4).tolist() == [[1, 0, 0, 1], [0, 0, 1, 0], [0, 0, 0, 0]]
    assert (criterion.total(), criterion.by_layer()) == (3 / 12, [3 / 8, 0])


def test_nbc_and_snac_by_hand():
    rows = [[4, -1.5, 0], [5, 2.5, 0]]
    assert after(Corners([2, 1], RANGES, 0, below=True), rows).by_layer() == [3 / 4, 0]
    assert after(Corners([2, 1], RANGES, 0, below=False), rows).total() == 2 / 3
    assert after(Corners([2, 1], RANGES, 1, below=True), rows).total() == 1 / 6


def test_tknc_by_hand():
    rows = [[1, 3, 2, -5, 7], [-1, -2, -3, -4, 7]]
    assert after(TopNeurons([4, 1], 1), rows).by_layer() == [2 / 4, 1]
    assert after(TopNeurons([4, 1], 2), rows).by_layer() == [3 / 4, 1]


def test_nlc_by_hand():
    """The covariances are [[1, -2], [-2, 4]] and [[0]]."""
    criterion = after(LayerCovariance([2, 1]), [[0, 4, 5], [2, 0, 5]])
    assert criterion.by_layer() == [9 / 4, 0]
    assert not criterion.gains(torch.tensor([1.0, 2, 5]).double())
    assert criterion.gains(torch.tensor([9.0, 2, 5]).double())


def drawn(seed):
    random = np.random.default_rng(seed)
    return (random.normal(3, scale, (n, 11)).astype(np.float32) for n, scale in ((40, 1), (9, 1.5)))


@given(st.integers(0, 10_000), st.integers(1, 9))
def test_every_cell_matches_dnn_tip_at_any_batch_size(seed, batch):
    train, test = drawn(seed)
    ranges = measure_ranges(seen(part, SIZES) for part in np.array_split(train, batch))
    low, high, deviation = [train.min(0)], [train.max(0)], [train.std(0)]
    layers = np.split(test, [5, 7], 1)
    scaled = [min_max(torch.from_numpy(layer)).numpy() for layer in layers]
    for ours, (_, profiles) in [
        (Sections(SIZES, ranges, 7), tip.KMNC(low, high, 7)(layers)),
        (Corners(SIZES, ranges, 0.5, below=False), tip.SNAC(high, deviation, 0.5)(layers)),
        (TopNeurons(SIZES, 2), tip.TKNC(2)(layers)),
        (NeuronCoverage(SIZES, 0.9), tip.NAC(0.9)(scaled)),
    ]:
        assert after(ours, test, batch).covered.tolist() == profiles.any(0).ravel().tolist()
        assert ours.total() == pytest.approx(profiles.any(0).mean())
    lower_first = tip.NBC(low, high, deviation, 0.5)(layers)[1].any(0)
    ours = after(Corners(SIZES, ranges, 0.5, below=True), test, batch)
    assert ours.covered.reshape(-1, 2)[:, ::-1].tolist() == lower_first.tolist()


@given(st.integers(0, 10_000), st.integers(1, 9))
def test_nlc_matches_numpy_at_any_batch_size(seed, batch):
    rows = next(drawn(seed)) + 1000
    expected = [np.abs(np.cov(part.T, bias=True)).mean() for part in np.split(rows, [5, 7], 1)]
    assert after(LayerCovariance(SIZES), rows, batch).by_layer() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["kmnc", "nbc", "snac"])
def test_what_is_aimed_for_is_what_covers(name, smoke):
    ranges = measure_ranges([seen(next(drawn(0)), SIZES)])
    criterion = make_criterion(name, SIZES, smoke.coverage, ranges)
    low, high, _ = (each.view(11, -1).T for each in criterion.intervals())
    cells = criterion.read(seen(torch.zeros(()).clamp(low, high), SIZES))
    assert cells.tolist() == [[cell] * 11 for cell in range(criterion.cells)]


@pytest.mark.parametrize(
    ("name", "cell", "sign", "in_rounds"),
    [
        *(
            (*goal, rounds)
            for goal in [("snac", 0, 1), ("nbc", 1, -1), ("kmnc", 9, 1), ("kmnc", 0, -1)]
            for rounds in (True, False)
        ),
        ("tknc", 0, 1, True),
    ],
)
def test_a_criterion_steers_the_edit(name, cell, sign, in_rounds, smoke, target, data):
    ranges = measure_ranges(target.stream(data.train.pixels, signed=True))
    criterion = make_criterion(name, target.layer_sizes, smoke.coverage, ranges)
    aim = Aim(target, smoke.refereed.overridden(0, 1), [], criterion)
    sizes = smoke.refereed.edit.model_dump(exclude={"rounds", "jitter"})
    editor = (partial(Editor, rounds=1) if in_rounds else OnePassEditor)(
        data.shape, 3, target.neurons, **sizes
    )
    images, labels = data.test[:32].on(target.device)
    neurons = torch.arange(32)
    edited = aim.edit(editor, images, labels, neurons, torch.full((32,), cell))
    before, now = (
        (each.scaled() if name == "tknc" else torch.cat(each.outputs, 1)).diagonal()
        for each in map(aim.observe, (images, edited))
    )
    assert (sign * (now - before) > 0).sum() > 3 * (sign * (now - before) < 0).sum()
