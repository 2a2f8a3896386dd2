"""The learner, the shrinking and the oracle, on models whose weak points are known."""

from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given, strategies

from fuzzgan.checking.conditions import ConditionSettings
from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.settings import default_params
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.tracker import Tracker
from fuzzgan.data.images import Images
from fuzzgan.domains.conditions import LEVELS, Condition
from fuzzgan.find import find
from fuzzgan.oracle.originals import AgainstOriginal, BoundsAlone
from fuzzgan.oracle.readers import Head
from fuzzgan.params import own_sections
from fuzzgan.searches.conditions.queries import Queries
from fuzzgan.searches.conditions.search import ConditionSearch, spread_order
from fuzzgan.searches.conditions.shrinking import shrink
from fuzzgan.searches.search import Seeds

MOVES, PHOTOS_IN_POOL = 12, 120


class Channels(Classifier):
    """Pixel 0 is the label's lead. Each further one is lit by a move, and costs that photo some."""

    def __init__(self, costs):
        super().__init__((1, 1, MOVES + 2), {"logits": 2}, torch.device("cpu"))
        self.costs = costs

    def scores(self, pixels):
        values = pixels[:, 0, 0]
        lead = values[:, 0] / 50 - (values[:, 2:] / 200 * self.costs[values[:, 1].long()]).sum(1)
        return torch.stack([lead, 0 * lead], 1)

    def fingerprint(self):
        return ""


def lighting(number):
    def change(image, strength):
        image.putpixel((number + 2, 0), round(200 * strength))
        return image

    return Condition(f"m{number}", change)


@pytest.fixture
def world():
    """Two moves cost every photo some, and each photo has a weak point of its own."""
    costs = torch.zeros(PHOTOS_IN_POOL, MOVES)
    costs[:, [3, 7]] = 0.8
    costs[torch.arange(PHOTOS_IN_POOL), torch.randint(MOVES, (PHOTOS_IN_POOL,))] += 1.2
    pixels = torch.zeros(PHOTOS_IN_POOL, 1, 1, MOVES + 2, dtype=torch.uint8)
    pixels[..., 0] = torch.randint(20, 200, (PHOTOS_IN_POOL, 1, 1))
    pixels[:, 0, 0, 1] = torch.arange(PHOTOS_IN_POOL)
    return Channels(costs), Images(pixels, torch.zeros(PHOTOS_IN_POOL).long())


def searched(world, smoke, oracle=None, journal=None, **changes):
    target, images = world
    usual = own_sections(default_params(), "photos", "quick")["conditions"]
    queries = Queries(
        target, target, images, [lighting(n).moves()[0] for n in range(MOVES)], journal
    )
    criterion, oracle = NeuronCoverage([2], 0.5), oracle or BoundsAlone()
    settings = ConditionSettings(**usual | changes)
    search = ConditionSearch(
        queries, Seeds(images), criterion, oracle.can_judge, settings, 0, 10**9
    )
    limits = smoke.fuzz.of_size(999, 10**9)
    return search, find(search, oracle, Tracker(criterion, limits, aims=False), progress=False)


def breakable(world):
    target, images = world
    return target.costs.topk(3).values.sum(1) > images.pixels[:, 0, 0, 0] / 50 + 0.002


def test_it_breaks_nearly_all_that_can_break_once_each_in_few_queries(world, smoke):
    search, found = searched(world, smoke, sample_per_photo=0, queries_per_photo=5, shrink=False)
    assert len(set(found.starts.tolist())) == len(found.tests) > 0.9 * breakable(world).sum()
    assert search.queries.count < 5 * PHOTOS_IN_POOL + 16


def test_no_fault_fails_with_a_condition_less_or_a_step_weaker(world, smoke):
    search, found = searched(world, smoke, sample_per_photo=0)
    assert {len(search.changes[row]) for row in found.starts.tolist()} == {1, 2, 3}
    for row in found.starts.tolist():
        change = search.changes[row]
        for place, (move, level) in enumerate(change):
            weaker = (*change[:place], (move, level - 1), *change[place + 1 :])
            assert not search.queries.ask([(row, weaker)], np.zeros((1, 0), int))[0].any()


@given(
    strategies.lists(strategies.integers(0, 9), min_size=1, max_size=3), strategies.integers(1, 40)
)
def test_shrinking_ends_on_a_change_that_fails(weights, limit):
    def fails(change):
        return sum(weights[move] * level for move, level in change) >= min(
            limit, LEVELS * sum(weights)
        )

    whole = tuple((move, LEVELS) for move in range(len(weights)))
    smallest = shrink({0: whole}, lambda asked: [fails(change) for _, change in asked])[0]
    assert fails(smallest)
    assert len(smallest) == 1 or not any(map(fails, combinations(smallest, len(smallest) - 1)))


def test_the_samples_rates_are_the_true_ones_and_the_worst_moves_get_most(world, smoke):
    target, images = world
    search, _ = searched(world, smoke, sample_per_photo=8, queries_per_photo=0.1)
    truth = (target.costs > images.pixels[:, 0, 0, :1] / 50).double().mean(0).tolist()
    for move in (3, 7):
        asked = [(row, f) for row, m, level, f in search.sample if (m, level) == (move, LEVELS)]
        assert len({row for row, _ in asked}) == len(asked) > 80
        assert np.mean([f for _, f in asked]) == pytest.approx(truth[move], abs=0.06)


@given(strategies.integers(1, 300), strategies.integers(0, 99))
def test_a_spread_order_holds_each_photo_once_and_any_stretch_is_even(size, seed):
    order = spread_order(np.arange(size), np.random.default_rng(seed))
    assert sorted(order) == list(range(size))
    assert size < 100 or 5 <= (order[:20] < size / 2).sum() <= 15


def test_blocks_share_what_was_learnt_and_every_photo_is_searched(world, smoke, monkeypatch):
    monkeypatch.setattr("fuzzgan.searches.conditions.search.BLOCK", 25)
    search, found = searched(world, smoke, sample_per_photo=0, queries_per_photo=5, shrink=False)
    assert len(search.confidence) == PHOTOS_IN_POOL
    assert len(found.tests) > 0.85 * breakable(world).sum()


def test_a_journal_spares_the_model_even_with_a_torn_line(world, smoke, tmp_path, monkeypatch):
    first = searched(world, smoke, journal=(path := tmp_path / "journal"))[1]
    path.write_bytes(path.read_bytes()[:-9])
    asked, pixels = [], Queries.pixels
    monkeypatch.setattr(Queries, "pixels", lambda self, x: asked.extend(x) or pixels(self, x))
    assert searched(world, smoke, journal=path)[1].tests.digest() == first.tests.digest()
    assert len(asked) <= len(first.tests) + 16


def test_what_the_oracle_cannot_read_or_doubts_is_left_out_and_counted(world, smoke):
    def reader(pixels, rows):
        is_changed = pixels[:, 0, 0, 2:].any(1)
        sure = torch.where(rows % 3 == 0, 0.1, torch.where((rows % 3 == 1) & is_changed, 0.7, 0.9))
        return torch.stack([sure, 1 - sure], 1)

    search, found = searched(world, smoke, AgainstOriginal(reader, world[1], keep=0.8))
    groups = search.unjudged, search.doubted, found.starts.tolist()
    assert [{row % 3 for row in group} for group in groups] == [{0}, {1}, {2}]


def test_a_head_reads_each_photo_as_one_that_was_fitted_without_it():
    labels = torch.arange(40) % 3
    features = (torch.eye(8)[labels] + 0.6 * torch.randn(40, 8)).double()
    head, changed = Head(features, labels, torch.arange(40), 3), features + 0.1
    kernel, wanted = head._kernel(features), torch.eye(3).double()[labels] - 1 / 3
    penalty = (torch.linalg.inv(head._inverse) - kernel).diag().mean()
    for row in (0, 17):
        rest = torch.arange(40) != row
        weights = torch.linalg.solve(kernel[rest][:, rest] + penalty * torch.eye(39), wanted[rest])
        scores = head._kernel(changed[row : row + 1])[:, rest] @ weights
        ours = head.probabilities(changed[row : row + 1], torch.tensor([row]))
        torch.testing.assert_close(ours, (head._sharpness * scores).softmax(1).float())
    torch.testing.assert_close(head.left_out, head.probabilities(features, torch.arange(40)))
