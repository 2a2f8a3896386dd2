import numpy as np
import pytest
import torch
from scipy.stats import binomtest, entropy

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.shares import wilson_interval
from fuzzgan.data.images import Images
from fuzzgan.networks.weights import fingerprint
from fuzzgan.oracle.distances import Radii
from fuzzgan.paper.enhancement import (
    aimed_statistics,
    gains,
    measure_enhancement,
    neuron_statistics,
)
from fuzzgan.paper.growth import measure_growth, summarise_growth
from fuzzgan.paper.inception import class_probabilities, inception_score, load_inception
from fuzzgan.paper.method import EveryError
from fuzzgan.paper.retraining import held_out_real, score_repair
from fuzzgan.scoring.scorer import Scorer
from fuzzgan.training.classifier import retrained
from tests.making import Reads, Scripted, reading_judge, scripted

TARGET = WhiteBox(Reads(0, 3), ["logits", "softmax"], (1, 3, 4))
# The target's, the referee's and the auditor's answers. Images 1, 2 and 5 are confirmed faults.
ANSWERS = ([0, 1, 1, 1, 1, 0], [0, 0, 0, 3, 0, 1], [0, 0, 0, 0, 2, 1])
CANDIDATES = Images(scripted(*ANSWERS), torch.tensor([0, 0, 0, 0, 0, 1]))
SCORER = Scorer(
    TARGET,
    reading_judge(1),
    reading_judge(2),
    CANDIDATES.pixels[5:].flatten(1) / 255,
    Radii(0.5, 0.5),
    1000,
)


def test_candidates_scored_by_hand():
    score = SCORER.score_candidates(CANDIDATES)
    expected = {
        "errors": 5 / 6,
        "confirmed": 3 / 6,
        "distinct": 2 / 3,
        "natural": 1 / 3,
        "pairs": 2,
    }
    assert {key: score[key] for key in expected} == pytest.approx(expected)
    assert score["confirmed_by_class"] == [2 / 5, 1, None]


def test_no_faults_give_no_shares():
    score = SCORER.score_candidates(CANDIDATES[:1])
    assert (score["confirmed"], score["distinct"], score["natural"]) == (0, None, None)


def test_a_suite_scored_by_hand():
    score = SCORER.score_tests(CANDIDATES[1:], 0.6) | SCORER.confusions(CANDIDATES[1:])
    assert score["covered"] == 4
    assert score["auditor_reads"] == 4 / 5
    assert score["confusions"] == [
        {"label": 0, "predicted": 1, "tests": [0, 1]},
        {"label": 1, "predicted": 0, "tests": [4]},
    ]


def test_wilson_interval_by_hand():
    assert wilson_interval(0.5, 100) == pytest.approx([0.4038, 0.5962], abs=1e-4)


@pytest.mark.parametrize(("hits", "count"), [(0, 7), (7, 7), (3, 1000), (1, 2)])
def test_wilson_interval_is_scipys(hits, count):
    theirs = binomtest(hits, count).proportion_ci(0.95, "wilson")
    assert wilson_interval(hits / count, count) == pytest.approx(list(theirs), abs=1e-12)


def test_inception_score():
    assert inception_score(torch.eye(7)) == pytest.approx(7)
    assert inception_score(torch.full((5, 4), 0.25)) == pytest.approx(1)
    p = torch.randn(30, 6).softmax(1)
    expected = np.exp(entropy(p.numpy(), p.mean(0).numpy(), axis=1).mean())
    assert inception_score(p) == pytest.approx(expected, rel=1e-5)


def test_inception_sees_299_pixels_in_colour_from_minus_one_to_one():
    def network(images):
        assert images.shape[1:] == (3, 299, 299)
        return torch.stack([images.amin((1, 2, 3)), images.amax((1, 2, 3))], 1)

    result = class_probabilities(network, CANDIDATES.pixels, torch.device("cpu"))
    assert result[:, 1].logit().tolist() == pytest.approx([2] * 6, abs=0.03)


def test_missing_inception_weights_name_both_ways_out(tmp_path, compute):
    with pytest.raises(FuzzGANError, match=r"inception_score\.weights.*inception_score\.enabled"):
        load_inception("absent.safetensors", tmp_path, compute)


def test_each_neuron_is_measured_on_the_images_aimed_at_it():
    method = Scripted(TARGET, lambda _, neurons, __: scripted((neurons % 3).tolist()) / 255)
    aimed = aimed_statistics(method, torch.arange(TARGET.neurons), 6, 0.6)
    real = neuron_statistics(TARGET, CANDIDATES.pixels, 0.6)
    assert aimed["activations"].tolist() == [6] * 6
    assert real["activations"].tolist() == [2, 4, 0] * 2
    assert gains(aimed, real, torch.arange(6)) == pytest.approx({"processed": 2, "activations": 2})
    assert gains(aimed, real, torch.tensor([2]))["activations"] is None


def test_growth_by_hand():
    runs = [torch.tensor([[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 1, 0]]), torch.tensor([[0, 1, 0, 0]])]
    summary = summarise_growth(
        [run.bool() for run in runs], torch.tensor([1, 1, 0, 0]).bool(), list("abcd")
    )
    assert summary == {
        "curve": [0.25, 0.25, 0.5],
        "covered": [3, 1],
        "tests_to_match": [3, None],
        "unreached": ["d"],
    }


def test_a_small_test_split_is_topped_up_from_validation(data):
    real = held_out_real(data, 75)
    assert len(real.pixels.unique(dim=0)) == 75
    assert len((real + data.train).pixels.unique(dim=0)) == 375


def test_repair_scored_by_hand():
    score = score_repair(
        TARGET.network, CANDIDATES, CANDIDATES[:1], {"m": CANDIDATES[1:4], "none": CANDIDATES[:0]}
    )
    assert score == {
        "clean": 1 / 6,
        "tests": {"m": 0, "none": None},
        "mixed": {"m": 1 / 4, "none": 1},
    }


def test_retraining_learns_the_tests_on_a_copy(data, target, smoke, compute):
    tests = Images(255 - data.validation.pixels, torch.zeros(60, dtype=torch.long))
    settings = smoke.retrain.model_copy(update={"epochs": 4, "batch_size": 20})
    before = fingerprint(target.network)
    network, curve = retrained("", target, data, tests, settings, compute)
    assert fingerprint(target.network) == before
    assert len(curve) == 4
    score = score_repair(network, data.test, data.test, {"m": tests})
    assert (score["tests"]["m"], score["clean"]) == (1, pytest.approx(curve[-1]))


def test_a_change_to_one_method_moves_no_other_figure(smoke, compute):
    def noise(extra_draws):
        def draw(classes, *_):
            torch.rand(extra_draws)
            return torch.rand(len(classes), 1, 3, 4)

        return Scripted(TARGET, draw)

    real = Images(torch.randint(256, (200, 1, 3, 4), dtype=torch.uint8), torch.arange(200) % 3)
    settings = smoke.enhancement.model_copy(update={"neurons": 4, "runs": 10})

    def figures(extra_draws):
        given = TARGET, {"changed": noise(extra_draws), "same": noise(0)}, real
        gained = measure_enhancement(*given, settings, compute)["gains"]
        grown = measure_growth(
            *given,
            dict.fromkeys(given[1], EveryError(reading_judge(1))),
            0.6,
            smoke.fuzz,
            settings,
            compute,
        )
        return [gained["changed"], grown["growth"].pop("changed")], [gained["same"], grown]

    (changed, others), (changed_after, others_after) = figures(0), figures(7)
    assert changed != changed_after
    assert others == others_after


def test_carry_over_counts_only_confirmed_faults():
    """Two faults, of which the witness fails one; no error; and an error that a judge doubts."""
    pixels = scripted([1, 2, 0, 1], [0, 0, 0, 3], [0, 0, 0, 0])
    target = WhiteBox(Reads(0, 3), ["logits"], (1, 3, 4))
    scorer = Scorer(target, reading_judge(1), reading_judge(2), torch.empty(0), Radii(1, 1), 9)
    found = scorer.carry_over(Images(pixels, torch.zeros(4).long()), {"two": Reads(0, 2)})
    assert found == {"faults": 2, "failed": {"two": 0.5}}
