import pytest
import torch

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.tracker import Tracker
from fuzzgan.data.images import Images
from fuzzgan.find import find
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.networks import Referee
from fuzzgan.oracle.oracle import Panel
from fuzzgan.paper.comparison import Pools, Unchanged, collect, share_of_faults, split_seeds
from fuzzgan.searches.baselines.baseline import Kit
from fuzzgan.searches.baselines.registry import BASELINES
from fuzzgan.searches.search import Seeds
from fuzzgan.training.classifier import train_classifier
from tests.making import Reads, reading_judge, scripted


@pytest.fixture
def kit(data, target, smoke, compute):
    settings = smoke.train_target.model_copy(update={"batch_size": 30})
    train_classifier("", target.network, data.train, settings, compute)
    target.network.requires_grad_(False)
    referee = Referee(data.shape, 3, 4).eval()
    return Kit(target, referee, 0.6, smoke.baselines.model_copy(update={"steps": 10}))


BOUNDS = {
    "affine": (2.0, None),
    "deephunter": (2.0, None),
    "dlfuzz": (6.0, 2),
    "fgsm": (0.4, torch.inf),
    "pgd_l2": (6.0, 2),
    "pgd_linf": (0.4, torch.inf),
    "pgd_referee": (6.0, 2),
}


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_finds_errors_within_its_bound_and_fits_the_loop(kit, data, smoke, name):
    (strength, norm), (seeds, labels) = BOUNDS[name], data.test.on("cpu")
    baseline = BASELINES[name](kit, Seeds(data.test)).at(strength)
    images = baseline.change(seeds, labels)
    assert 0 <= images.min() <= images.max() <= 1 + 1e-6
    before, after = ((kit.target.network(x).argmax(1) != labels).sum() for x in (seeds, images))
    assert after > before + 5
    if norm:
        assert (images - seeds).flatten(1).norm(norm, 1).max() <= strength + 1e-4
    tracker = Tracker(NeuronCoverage(kit.target.layer_sizes, 0.6), smoke.fuzz.of_size(5, 500))
    found = find(baseline, Panel(Judge(kit.referee, 0), 0), tracker, progress=False)
    assert found.tests.labels.tolist() == labels[found.starts].tolist()
    assert (kit.target.predict(found.tests.pixels) != found.tests.labels).tolist() == [True] * 5


def test_seeds_for_tuning_retraining_and_scoring_are_disjoint(smoke):
    parts = list(vars(split_seeds(60, smoke.seeds)).values())
    assert min(map(len, parts)) > 0
    assert sorted(torch.cat(parts).tolist()) == list(range(60))


@pytest.mark.parametrize("labels", [torch.arange(400) % 4, torch.arange(400) // 100])
def test_every_part_of_the_seeds_has_every_class_whatever_their_order(labels, smoke):
    pools = vars(split_seeds(400, smoke.seeds)).values()
    assert [len(labels[rows].unique()) for rows in pools] == [4, 4, 4]


def test_tests_are_errors_that_pass_and_repeat_no_retraining_test():
    target = WhiteBox(Reads(0, 3), ["logits", "softmax"], (1, 2, 4))
    real = Images(scripted([0, 1, 2, 1, 2, 2], [0, 0, 3, 0, 0, 0]), torch.zeros(6).long())
    search, oracle = Unchanged(target, Seeds(real)), Panel(reading_judge(1), 0.5)
    one, other = torch.arange(6).chunk(2)
    samples = collect(search, oracle, Pools(one, one, other), tests=5, max_passes=3)
    assert len(samples.candidates) == 6
    assert torch.equal(samples.for_retraining.pixels, real.pixels[1:2])
    assert torch.equal(samples.for_scoring.pixels, real.pixels[4:5])
    assert share_of_faults(search, oracle, one) == 1 / 3
