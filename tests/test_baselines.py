import pytest
import torch

from fuzzgan.baselines.catalogue import at_strength, catalogue, yields
from fuzzgan.baselines.seeds import Bench, Seeds, split_seeds
from fuzzgan.baselines.settings import Strengths
from fuzzgan.data.images import Images
from fuzzgan.networks.judges import Referee
from fuzzgan.target.model import Target
from fuzzgan.training.classifier import train_classifier
from fuzzgan.validity.judge import Judge
from tests.making import Reads, reading_judge, scripted


@pytest.fixture
def bench(data, target, smoke, compute):
    settings = smoke.train_target.model_copy(update={"batch_size": 30})
    train_classifier("", target.network, data.train, settings, compute)
    target.network.requires_grad_(False)
    return Bench(target, Judge(Referee(data.shape, 3, 4).eval(), 0.9), 1.0)


@pytest.mark.parametrize(
    ("name", "strength", "norm"),
    [
        ("affine", 2.0, None),
        ("deephunter", 2.0, None),
        ("dlfuzz", 6.0, 2),
        ("fgsm", 0.4, torch.inf),
        ("pgd_l2", 6.0, 2),
        ("pgd_linf", 0.4, torch.inf),
        ("pgd_referee", 6.0, 2),
    ],
)
def test_a_baseline_finds_errors_within_its_bound(bench, data, smoke, name, strength, norm):
    baselines = catalogue(bench, 0.6, smoke.baselines.model_copy(update={"steps": 10}))
    assert baselines.keys() == Strengths.model_fields.keys()
    seeds, labels = data.test.on("cpu")
    images = at_strength(baselines[name], strength)(seeds, labels)
    assert 0 <= images.min() <= images.max() <= 1 + 1e-6
    before, after = ((bench.target.network(x).argmax(1) != labels).sum() for x in (seeds, images))
    assert after > before + 5
    if norm:
        assert (images - seeds).flatten(1).norm(norm, 1).max() <= strength + 1e-4


def test_seeds_for_tuning_retraining_and_scoring_are_disjoint(data, smoke):
    parts = list(vars(split_seeds(data.validation, smoke.seeds)).values())
    assert min(map(len, parts)) > 0
    assert sum(map(len, parts)) == len(torch.cat([p.pixels for p in parts]).unique(dim=0)) == 60


@pytest.mark.parametrize("labels", [torch.arange(400) % 4, torch.arange(400) // 100])
def test_every_part_of_the_seeds_has_every_class_whatever_their_order(labels, smoke):
    seeds = split_seeds(Images(torch.zeros(400, 1, 1, 1), labels), smoke.seeds)
    assert [len(part.labels.unique()) for part in vars(seeds).values()] == [4, 4, 4]


def test_tests_are_errors_that_pass_and_repeat_no_retraining_test():
    bench = Bench(Target(Reads(0, 3), ["logits", "softmax"], (1, 2, 4)), reading_judge(1), 0.5)
    zeros = torch.zeros(3, dtype=torch.long)
    one, other = (
        Images(scripted([0, 1, 2], [0, 0, 3]), zeros),
        Images(scripted([1, 2, 2], [0, 0, 0]), zeros),
    )
    samples = bench.samples(lambda images, _: images, Seeds(one, one, other), tests=5, max_passes=3)
    assert len(samples.candidates) == 6
    assert torch.equal(samples.for_retraining.pixels, one.pixels[1:2])
    assert torch.equal(samples.for_scoring.pixels, other.pixels[1:2])
    assert yields(bench, lambda images, _, strength: images * strength, [0, 1], one) == [0, 1 / 3]
