"""The closed loop, the choice of weights, and the judging."""

from dataclasses import replace
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from scipy import stats
from torch import nn

from benchmarks.repair import one_seed
from benchmarks.speed.subjects import job_of
from fuzzgan.api.retraining import dealt
from fuzzgan.checking.conditions import ConditionSettings, moves_for
from fuzzgan.core.settings import changed
from fuzzgan.data.images import Images, from_picture, to_float, to_picture, to_pixels
from fuzzgan.domains.ink import INK, in_bulk
from fuzzgan.domains.operations import blur
from fuzzgan.domains.photos import PHOTOS
from fuzzgan.networks.blocks import Standardise
from fuzzgan.networks.weights import fingerprint
from fuzzgan.params import own_sections
from fuzzgan.repair import mending
from fuzzgan.repair.choosing import choose
from fuzzgan.repair.corruptions import KINDS, corrupted
from fuzzgan.repair.judging import measure_of
from fuzzgan.repair.practice import Practice
from fuzzgan.repair.settings import MendSettings
from fuzzgan.repair.tuning import Tuner, topped_up
from fuzzgan.steps.found import TheSuite
from fuzzgan.steps.inputs import Data
from fuzzgan.suites.suite import row_digests
from fuzzgan.training import loop
from fuzzgan.training.classifier import accuracy
from tests import models
from tests.commands import contents, status_of
from tests.making import stripes
from tests.targets import target_of
from tests.users import trained

RETRAIN = "retrain run --out w.safetensors --set retrain.epochs=3"


def defaults(params, recipe="photos", **changes):
    sections = own_sections(params, recipe, "smoke")
    moves = moves_for(recipe, ConditionSettings(**sections["conditions"]), Path(), [])
    return moves, MendSettings(**changed(sections["retrain"], changes))


@pytest.mark.parametrize("paper", [0, 1])
def test_conditions_in_bulk_are_those_of_pillow(params, paper):
    mark = torch.zeros(1, 1, 28, 28)
    mark[..., 5:23, 8:12] = mark[..., 5:9, 8:21] = 1
    mark = (paper - blur(mark)).abs()
    for move in defaults(params, "drawings")[0]:
        exact = to_float(
            from_picture(move.condition.apply(to_picture(to_pixels(mark)[0]), move.end))
        )
        strengths = {
            c.name: torch.tensor(move.end * (c.name == move.condition.name)).view(1, 1, 1, 1)
            for c in INK.conditions
        }
        assert (in_bulk(mark, **strengths) - exact).norm() < 0.5 * (mark - exact).norm(), move.title


@pytest.mark.parametrize("shape", [(1, 5, 7), (3, 20, 16)])
def test_wear_keeps_each_photo_to_itself(shape):
    images, worn = torch.rand(16, *shape), []
    for batch in (images, images.index_fill(0, torch.tensor([0]), 1)):
        torch.manual_seed(1)
        worn.append(PHOTOS.wear(batch))
    assert torch.equal(worn[0][1:], worn[1][1:])
    assert not torch.equal(worn[0], images)
    assert (worn[0].shape, worn[0].min() >= 0, worn[0].max() <= 1) == (images.shape, True, True)


def test_practice_keeps_to_its_reach_and_turns_to_what_hurts(params):
    moves, settings = defaults(params)
    practice, shake = (
        Practice(PHOTOS, moves, settings.practice),
        [m.title for m in moves].index("camera shake"),
    )
    shares = practice.draw(2000)
    assert shares.max() <= settings.practice.reach
    assert (shares > 0).sum(1).max() == settings.practice.parts
    assert not ((shares[:, 0] > 0) & (shares[:, 1] > 0)).any()  # The two ends of one condition.
    practice.learn(shares, (shares[:, shake] > 0).float())
    assert practice.draw(2000)[:, shake].count_nonzero() > 2 * shares[:, shake].count_nonzero()


def test_the_hardest_change_is_the_one_with_least_lead(params):
    moves, settings = defaults(params)
    images, seen = to_float(stripes(5, (3, 12, 18), 3).pixels), []

    def brightness(changed):
        seen.append(changed.mean((1, 2, 3)))
        return seen[-1]

    hard, _ = Practice(PHOTOS, moves, settings.practice).hardest(images, brightness, tries=4)
    torch.testing.assert_close(hard.mean((1, 2, 3)), torch.stack(seen).amin(0))


@given(st.sampled_from([1, 3]), st.integers(8, 70), st.integers(8, 70))
def test_every_corruption_changes_any_image_and_is_no_condition(channels, rows, columns):
    pixels = stripes(4, (channels, rows, columns), 3).pixels
    for kind in KINDS:
        spoilt = corrupted(pixels, kind)
        assert (spoilt.shape, spoilt.dtype) == (pixels.shape, torch.uint8)
        assert not torch.equal(spoilt, pixels)
    assert not KINDS.keys() & {each.name for each in (*INK.conditions, *PHOTOS.conditions)}


def test_the_interval_is_that_of_a_paired_test():
    control = (torch.rand(2000) < 0.3).float()
    after = control * (torch.rand(2000) < 0.8)
    found, paired = measure_of(control, control, after), stats.ttest_rel(after, control)
    assert found.interval == pytest.approx([*paired.confidence_interval()], abs=5e-4)
    assert (found.verdict, measure_of(after, after, control).verdict) == ("better", "worse")
    few = measure_of(*torch.tensor([[1, 0, torch.nan], [1, 1, torch.nan], [0, 0, 0]]))
    assert (few.before.share, few.before.images, few.after.images) == (0.5, 2, 3)
    assert few.verdict == "no measurable gain"


def threshold(level):
    """Class 1 is a pixel above `level`."""
    network = nn.Sequential(nn.Flatten(), nn.Linear(1, 2))
    network[1].weight.data, network[1].bias.data = (
        torch.tensor([[0], [255.0]]),
        torch.tensor([0, -level]),
    )
    return network


def dots(dark, bright):
    levels = torch.tensor([*dark, *bright], dtype=torch.uint8).view(-1, 1, 1, 1)
    return Images(levels, torch.tensor([0] * len(dark) + [1] * len(bright)))


@pytest.mark.parametrize(
    ("clean", "share"),
    [
        (dots([0], [250]), 1),
        (dots([0], [160]), 0.5),
        (dots([0], [110]), 0),
        # Two gained of a common class do not make up for the whole of a rare one.
        (dots([0] * 8 + [120] * 2, [110]), 0),
    ],
)
def test_the_largest_blend_that_loses_no_clean_accuracy_is_chosen(clean, share):
    original = threshold(100.5)
    network, chosen = choose(original, threshold(200.5), clean, dots([120], [250]), [0.5, 1])
    assert (chosen, network is original) == (share, not share)
    assert network[1].bias[1] == -100.5 - 100 * share


def tuned(model, images, settings, compute, steps=4):
    tuner = Tuner(target_of(model), images, settings, compute)
    return tuner.tune("", tuner.plain, steps).network.model


def test_frozen_weights_and_the_norms_of_small_data_stay_as_they_are(params, compute):
    model, images = (
        nn.Sequential(nn.BatchNorm2d(3), models.plain(), nn.BatchNorm1d(3)),
        stripes(60, (3, 12, 18), 3),
    )
    model[0].requires_grad_(False)
    for least, counts in ((0, [0, 4]), (500, [0, 0])):
        after = tuned(
            model, images, defaults(params, min_norm_images=least, batch_size=32)[1], compute
        )
        assert [int(after[n].num_batches_tracked) for n in (0, 2)] == counts
        assert [torch.equal(after[n].weight, model[n].weight) for n in (0, 2)] == [True, False]
    after = tuned(model.requires_grad_(False), images, defaults(params)[1], compute)
    assert not torch.equal(after[0].weight, model[0].weight)


def test_a_rare_class_is_repeated_and_an_absent_one_is_not_unlearnt(params, compute):
    assert topped_up(dots([0] * 98, [9, 9])).labels.tolist() == [1] * 8
    images = stripes(150, (3, 12, 18), 3)
    model = nn.Sequential(Standardise(0.1, 0.2), trained(images, 40))
    after = tuned(
        model, images[images.labels < 2], defaults(params, learning_rate=0.01)[1], compute, 60
    )
    assert accuracy(after, images[images.labels == 2]) > 0.9


@pytest.mark.slow
def test_a_repair_that_does_harm_hands_back_the_original_and_says_so_first(call):
    result = call(f"{RETRAIN} --set retrain.learning_rate=300 --set retrain.blends=[1]")
    assert (result["improved"], result["blend"]) == (False, 0)
    assert next(iter(result.values())).startswith("The model was not repaired")
    assert result["after"] == result["before"]
    ours, theirs = load_file("w.safetensors"), load_file("frail.safetensors")
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)


@pytest.mark.slow
def test_no_image_that_chooses_or_judges_is_trained_on(call):
    job = job_of(Path("run"))
    whole, suite = job.get(Data), job.get(TheSuite)
    for data in (whole, replace(whole, train=whole.train[:0])):
        splits, tests = dealt(data, suite)
        originals = dict(zip(data.names["validation"], row_digests(data.validation), strict=True))
        source = dict(zip(row_digests(suite.tests), suite.sources, strict=True))
        taught = {*row_digests(splits.train), *(originals[source[t]] for t in row_digests(tests))}
        assert tests
        assert taught.isdisjoint(row_digests(splits.validation + splits.test))


@pytest.mark.slow
def test_an_interrupted_repair_resumes_and_leaves_nothing_behind(call, monkeypatch):
    before, started = contents("run"), []
    call(RETRAIN.replace("w.safe", "whole.safe"))

    def numbers(steps, name, **_):
        for number in steps:
            started.append((name, number))
            if len(started) == 20:
                raise KeyboardInterrupt
            yield number

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "tqdm", numbers)
    assert status_of(RETRAIN) == 130
    call(RETRAIN)
    assert started[20] == ("repair 1", 19)
    assert Path("w.safetensors").read_bytes() == Path("whole.safetensors").read_bytes()
    assert (contents("run"), [*Path().glob(".*")]) == (before, [])


@pytest.mark.slow
def test_the_benchmark_scores_every_rival(call):
    found = one_seed(replace(job_of(Path("run")), changes={"retrain.epochs": 2}), 0, ["AugMix"])
    assert list(found) == ["before", "control", "after", "AugMix"]
    assert all(0 <= share <= 1 for _, *shares in found.values() for share in shares)


@pytest.mark.slow
def test_a_gentler_attempt_follows_one_that_fails(call, monkeypatch):
    offered = []

    def choose(original, tuned, *_):
        offered.append(fingerprint(tuned))
        return (tuned, 1) if len(offered) == 2 else (original, 0)

    monkeypatch.setattr(mending, "choose", choose)
    assert call(RETRAIN)["improved"]
    assert len(offered) == len(set(offered)) == 2
