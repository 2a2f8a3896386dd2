"""The target reads row 0 of an image and the referee row 1. Row 2 is noise."""

import json
from collections import Counter

import pandas as pd
import pytest
import torch
from PIL import Image
from scipy.spatial.distance import pdist

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.nlc import LayerCovariance
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.find import find
from fuzzgan.networks.weights import fingerprint
from fuzzgan.oracle.oracle import Panel
from fuzzgan.paper.method import EveryError
from fuzzgan.scoring.samples import halve
from fuzzgan.searches.search import Seeds, Unaimed
from fuzzgan.suites.saving import save_suite
from fuzzgan.suites.suite import load_suite
from tests.making import Reads, Scripted, findings_of, reading_judge, scripted

# Neurons 0 to 2 are its logits, and 3 to 5 their softmax.
TARGET = WhiteBox(Reads(0, 3), ["logits", "softmax"], (1, 3, 4))


def method(answer=lambda _, neurons: neurons % 3, shows=lambda classes: classes):
    def draw(classes, neurons, _):
        rows = scripted(answer(classes, neurons).tolist(), shows(classes).tolist()) / 255
        return torch.cat([rows, torch.rand(len(rows), 1, 1, 4)], 2)

    return Scripted(TARGET, draw)


def run(search, radius=None, criterion=None, only_gains=False, auditor=None, **changes):
    """With a `radius` the referee filters, and without one every error is kept."""
    limits = {"desired_coverage": 1, "min_tests": 0, "max_tests": 50, "max_attempts": 400}
    limits |= {"attempts_per_neuron": 1000, "batch_size": 32, "patience": None}
    criterion = criterion or NeuronCoverage(TARGET.layer_sizes, 0.6)
    tracker = Tracker(criterion, FuzzSettings(**limits | changes), only_gains)
    referee = reading_judge(1)
    oracle = EveryError(referee) if radius is None else Panel(referee, radius, auditor)
    return find(search, oracle, tracker, progress=False)


@pytest.mark.parametrize("batch_size", [1, 7, 200])
def test_every_test_is_aimed_at_a_neuron_that_is_still_uncovered(batch_size):
    found = run(method(), batch_size=batch_size)
    assert found.stopped == "coverage"
    assert sorted((found.neurons % 3).tolist()) == [0, 1, 2]
    assert (found.predicted != found.tests.labels).all()
    assert (found.coverage, found.layer_coverage, len(found.uncovered)) == (1, [1, 1], 0)
    assert found.target_confidence.tolist() == pytest.approx([1] * 3)


@pytest.mark.parametrize("batch_size", [1, 64])
def test_batches_count_attempts_as_the_plain_algorithm_does(batch_size):
    """Three tests are needed, and two attempts in three succeed: 4.5 attempts on average."""
    attempts = [run(method(), batch_size=batch_size).attempts for _ in range(200)]
    assert sum(attempts) / 200 == pytest.approx(4.5, abs=0.35)


def test_a_batch_is_no_larger_than_the_attempts_that_could_count(smoke):
    limits = smoke.fuzz.model_copy(update={"attempts_per_neuron": 10, "max_attempts": 500})
    tracker, sizes = Tracker(NeuronCoverage([20], 0.5), limits), []
    for attempts, covered in ((0, 0), (50, 0), (150, 0), (150, 17), (150, 20), (495, 20)):
        tracker.attempts, tracker.criterion.covered[:covered] = attempts, True
        sizes.append(tracker.worth_drawing(100))
    assert sizes == [16, 66, 100, 30, 100, 5]


def test_aiming_at_random_needs_more_tests():
    assert sum(len(run(Unaimed(method())).tests) for _ in range(20)) > 20 * 4


def test_the_suite_fills_to_its_minimum_after_full_coverage():
    found = run(method(), min_tests=45)
    assert (len(found.tests), found.stopped) == (45, "coverage")
    assert set(found.neurons.tolist()) == set(range(6))


def test_a_target_that_is_never_wrong_stops_at_the_attempt_limit():
    found = run(method(answer=lambda classes, _: classes))
    assert (len(found.tests), found.attempts, found.stopped) == (0, 400, "attempts")


def test_a_target_that_is_always_wrong_stops_when_only_duplicates_are_left():
    always = method(answer=lambda classes, _: (classes + 1) % 3)
    found = run(always, radius=1.9, min_tests=50)
    assert (sorted(found.tests.labels.tolist()), found.stopped) == ([0, 1, 2], "attempts")


def test_an_unreachable_neuron_does_not_take_over_the_suite():
    found = run(method(answer=lambda _, neurons: neurons % 2), max_tests=200, attempts_per_neuron=5)
    assert (len(found.tests), found.stopped) == (200, "size")
    assert found.uncovered.tolist() == [2, 5]
    assert max(Counter(found.neurons.tolist()).values()) < 60


def test_a_fruitless_search_ends_with_its_patience():
    found = run(method(answer=lambda classes, _: classes), patience=70)
    assert (found.attempts, found.stopped) == (70, "patience")


def test_a_criterion_can_decide_what_is_kept():
    generator = method(answer=lambda _, neurons: neurons % 2)
    assert len(run(generator).tests) > 10
    assert sorted(run(generator, only_gains=True).predicted.tolist()) == [0, 1]


def test_each_test_kept_for_nlc_raises_it():
    found = run(method(), criterion=LayerCovariance([3, 3]), only_gains=True)
    again, values = LayerCovariance([3, 3]), []
    for pixels in found.tests.pixels:
        again.add(again.read(TARGET.observe(pixels[None] / 255, signed=True)))
        values.append(again.total())
    assert 2 <= len(values) < 50
    assert values == sorted(set(values))


def test_every_seed_has_its_turn_before_any_has_two(data):
    seeds = Seeds(data.test, torch.tensor([3, 5, 8, 9]))
    dealt = torch.cat([seeds.deal(3) for _ in range(4)]).view(3, 4)
    assert dealt.sort().values.tolist() == [[3, 5, 8, 9]] * 3


def test_a_spreadsheet_runs_no_name_as_a_formula(tmp_path, data, target):
    classes, names = ["=1+1", "-2", "'q"], ["@a.png", "+b.png", "c.png"]
    save_suite(tmp_path, findings_of(data.test[:3], target), target, classes, {}, names)
    cells = pd.read_csv(tmp_path / "manifest.csv", dtype=str).to_numpy().ravel()
    assert not [cell for cell in cells if cell[0] in "=+-@"]
    suite = load_suite(tmp_path)
    assert (suite.sources, suite.tests.labels.tolist()) == (names, [0, 1, 2])


def test_a_tie_is_not_an_error():
    blank = Scripted(TARGET, lambda classes, *_: torch.zeros(len(classes), 1, 3, 4))
    assert len(run(blank).tests) == 0


def test_verdicts_are_taken_on_8_bit_pixels():
    def draw(classes, neurons, _):
        return 0.0019 * method().draw(classes, neurons, None)

    assert len(run(Scripted(TARGET, draw)).tests) == 0


def test_only_what_the_referee_passes_is_kept_or_covers():
    def rubbish(classes):
        return torch.full_like(classes, 3)

    assert run(method(shows=rubbish)).stopped == "coverage"
    found = run(method(shows=rubbish), radius=0)
    assert (len(found.tests), found.stopped) == (0, "attempts")


def test_a_refereed_suite_has_no_near_duplicates():
    for refereed in (True, False):
        found = run(method(), radius=0.5 if refereed else None, min_tests=50)
        assert (pdist(found.tests.pixels.flatten(1) / 255).min() >= 0.5) == refereed


def test_halves_share_nothing(data):
    first, second = halve(data.test, 25)
    assert (len(first), len(second)) == (25, 25)
    assert len((first + second).pixels.unique(dim=0)) == 50


@pytest.mark.parametrize("count", [0, 9])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_suite_reads_back_exactly(tmp_path, data, target, count, channels):
    images, classes = data.test[:count], ["007", "=NA", '../é, "x"' * 40]
    images = type(images)(images.pixels[:, :channels], images.labels)
    save_suite(tmp_path / "suite", findings_of(images, target), target, classes, {"seed": 5})
    suite = load_suite(tmp_path / "suite")
    assert torch.equal(suite.tests.pixels, images.pixels)
    assert torch.equal(suite.tests.labels, images.labels)
    assert torch.equal(suite.predicted, (images.labels + 1) % 3)
    assert [path.name for path in tmp_path.iterdir()] == ["suite"]


def test_class_folders_fit_windows_and_macos(tmp_path, data, target):
    save_suite(tmp_path, findings_of(data.test[:3], target), target, ["a", "A", "Nul"], {})
    assert load_suite(tmp_path).files == ["a+0/000000.png", "A+1/000001.png", "Nul+2/000002.png"]


@pytest.fixture
def saved(tmp_path, data, target):
    save_suite(tmp_path, findings_of(data.test[:4], target), target, data.classes, {"seed": 5})
    return tmp_path


def test_the_suite_format(saved, data, target):
    row = pd.read_csv(saved / "manifest.csv", keep_default_na=False).iloc[1].tolist()
    assert row == [
        "b/000001.png",
        "b",
        "c",
        "conv1:1",
        0.75,
        1.0,
        "",
        0.75,
        data.test[1:2].digest(),
    ]
    with Image.open(saved / row[0]) as image:
        assert (image.mode, image.size) == ("RGB", (18, 13))
    expected = {"format_version": 1, "seed": 5, "candidates": 99, "uncovered": ["conv1:1"]}
    expected["target_fingerprint"] = fingerprint(target.network)
    assert json.loads((saved / "summary.json").read_text()).items() >= expected.items()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("summary.json", b'"format_version": 1', b'"format_version": 3', "format 3"),
        ("summary.json", b'"tests": 4', b'"tests": 5', "lists 4 of 5"),
        ("manifest.csv", b"000001", b"gone", "gone.png"),
        ("manifest.csv", b"b/000001", b"../000001", "outside its folder"),
        ("manifest.csv", b"png,b,", b"png,z,", "class 'z'"),
    ],
)
def test_a_damaged_suite_is_refused(saved, file, old, new, message):
    (saved / file).write_bytes((saved / file).read_bytes().replace(old, new))
    with pytest.raises(FuzzGANError, match=message):
        load_suite(saved)


def test_a_suite_never_overwrites(saved, data, target):
    with pytest.raises(FuzzGANError, match="already holds files"):
        save_suite(saved, findings_of(data.test[:1], target), target, data.classes, {})
    assert len(load_suite(saved).tests) == 4


def doubting_a_class():
    """An auditor that reads class 0 as none."""
    judge = reading_judge(1)
    judge.network.register_forward_hook(lambda _, __, logits: logits * torch.tensor([0, 1, 1, 1]))
    return judge


def test_the_auditor_has_the_last_word_and_guides_nothing():
    limits = {"min_tests": 999, "max_tests": 999, "max_attempts": 200, "radius": 0.3}
    torch.manual_seed(0)
    every = run(method(), **limits)
    torch.manual_seed(0)
    audited = run(method(), auditor=doubting_a_class(), **limits)
    doubted = every.tests.labels == 0
    assert 0 < doubted.sum() < len(doubted)
    assert torch.equal(audited.tests.pixels, every.tests.pixels[~doubted])
    assert torch.equal(audited.doubted.pixels, every.tests.pixels[doubted])


def test_only_confirmed_tests_fill_a_suite_and_count_in_its_coverage():
    next_class = method(answer=lambda classes, _: (classes + 1) % 3)
    found = run(next_class, 0, auditor=doubting_a_class())
    assert (len(found.tests), found.stopped, found.uncovered.tolist()) == (50, "size", [1, 4])
