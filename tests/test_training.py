from copy import deepcopy
from dataclasses import replace

import pytest
import torch

from fuzzgan.errors import FuzzGANError
from fuzzgan.networks.judges import Auditor, Referee
from fuzzgan.networks.weights import build, fingerprint
from fuzzgan.training import loop
from fuzzgan.training.adversary import build_gan
from fuzzgan.training.aim import Aim
from fuzzgan.training.classifier import accuracy, train_classifier
from fuzzgan.training.judge import train_judge
from fuzzgan.training.paper import train_paper
from fuzzgan.training.refereed import train_refereed
from fuzzgan.training.steps import Batches
from fuzzgan.training.warm_start import warm_start
from fuzzgan.validity.health import score_judge
from fuzzgan.validity.judge import Judge


def edited(settings, **changes):
    return settings.model_copy(update=changes)


def frozen(*networks):
    return tuple(network.eval().requires_grad_(False) for network in networks)


@pytest.fixture
def trainers(data, target, smoke):
    """Each trains for about 8 steps, and gives its networks and then its curves."""

    def classifier(compute):
        network = deepcopy(target.network)
        return network, train_classifier(
            "", network, data.train, edited(smoke.target, epochs=4), compute
        )

    def judge(compute):
        network = build(Auditor, compute, shape=data.shape, classes=3, width=4)
        return network, train_judge("", network, data, edited(smoke.judges, steps=8), compute)

    def warm(compute):
        settings = edited(smoke.warm_start, autoencoder_steps=2, adversarial_steps=6)
        return warm_start(data, smoke.gan, settings, compute)

    def paper(compute):
        start, settings = build_gan(data, smoke.gan, compute), edited(smoke.paper, epochs=4)
        return train_paper(data, target, start, smoke.gan, settings, compute)

    def refereed(compute):
        (referee,) = frozen(build(Referee, compute, shape=data.shape, classes=3, width=4))
        start, settings = (
            frozen(*build_gan(data, smoke.gan, compute)),
            edited(smoke.refereed, steps=8),
        )
        return train_refereed(
            data, Aim(target, settings, ["conv1:0"]), referee, start, 2.0, compute
        )

    return {each.__name__: each for each in (classifier, judge, warm, paper, refereed)}


def outcome(result):
    *networks, curves = result
    return [fingerprint(network) for network in networks], curves


@pytest.mark.parametrize("name", ["classifier", "judge", "warm", "paper", "refereed"])
def test_interrupted_training_resumes_to_the_same_bytes(
    trainers, compute, tmp_path, monkeypatch, name
):
    expected = outcome(trainers[name](compute))
    assert outcome(trainers[name](compute.stream("other"))) != expected
    resumable = replace(compute, checkpoint=tmp_path / "state.pt")
    seen = []

    def interrupting(numbers, *_, **__):
        for number in numbers:
            seen.append(number)
            if len(seen) == 4:
                raise KeyboardInterrupt
            yield number

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "tqdm", interrupting)
    with pytest.raises(KeyboardInterrupt):
        trainers[name](resumable)
    assert outcome(trainers[name](resumable)) == expected
    assert seen == [0, 1, 2, 3, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("name", ["paper", "refereed"])
def test_training_leaves_the_target_and_the_random_state_alone(trainers, target, compute, name):
    weights, state = fingerprint(target.network), torch.get_rng_state()
    trainers[name](compute)
    assert fingerprint(target.network) == weights
    assert torch.equal(torch.get_rng_state(), state)


def test_layers_are_trained_in_turn(data, target, smoke, compute):
    start, settings = build_gan(data, smoke.gan, compute), edited(smoke.paper, epochs=2)
    generator, _, curves = train_paper(data, target, start, smoke.gan, settings, compute)
    assert curves[-1]["step"] == 4
    moved = [bool(transformer.linear.weight.any()) for transformer in generator.transformers]
    assert moved == [True] * 4 + [False] * 2


def test_a_loss_that_is_not_finite_stops_training(compute):
    with pytest.raises(FuzzGANError, match="diverged: loss not finite by step 3"):
        loop.train("x", lambda number: {"loss": 1 / torch.tensor(2.0 - number)}, 9, [], compute)


def test_a_damaged_checkpoint_is_named(compute, tmp_path):
    (tmp_path / "state.pt").write_bytes(b"PK\3\4 cut")
    with pytest.raises(FuzzGANError, match=r"state\.pt is damaged"):
        loop.train("x", dict, 1, [], replace(compute, checkpoint=tmp_path / "state.pt"))


def test_an_epoch_shows_each_image_once(data, compute):
    batches = Batches(data.train, 100, compute)
    first, second = (torch.cat([batches[s][0] for s in steps]) for steps in (range(3), range(3, 6)))
    assert len(first.unique(dim=0)) == 300
    assert not torch.equal(first, second)


def test_a_classifier_learns(data, target, smoke, compute):
    settings = edited(smoke.target, epochs=8, batch_size=30)
    train_classifier("", target.network, data.train, settings, compute)
    assert accuracy(target.network, data.test) > 0.95


def test_a_referee_learns_the_classes_and_none_of_them(data, smoke, compute):
    network = build(Referee, compute, shape=data.shape, classes=3, width=8)
    train_judge(
        "", network, data, edited(smoke.judges, steps=200, batch_size=48, augmentation=0.3), compute
    )
    referee = Judge(network, 0.9)
    assert score_judge(referee, data.validation).accuracy > 0.95
    static = torch.randint(256, (20, *data.shape), dtype=torch.uint8)
    assert referee.probabilities(static).argmax(1).tolist() == [3] * 20
