from dataclasses import replace

import pytest
import torch

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Images, to_pixels
from fuzzgan.networks.targets import LeNet1
from fuzzgan.networks.weights import build, fingerprint
from fuzzgan.oracle.health import score_judge
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.networks import Referee
from fuzzgan.oracle.training import train_judge
from fuzzgan.paper.method import train_paper
from fuzzgan.paper.snapshots import Snapshots, spaced_epochs
from fuzzgan.searches.gan.adversary import build_gan
from fuzzgan.training import loop
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import resume, save
from fuzzgan.training.classifier import accuracy, train_classifier
from fuzzgan.training.descent import Descent
from tests.trainers import TRAININGS, edited, outcome, trainers_for


@pytest.mark.parametrize("name", TRAININGS)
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
def test_training_leaves_the_target_and_the_random_state_alone(data, smoke, target, compute, name):
    weights, state = fingerprint(target.network), torch.get_rng_state()
    trainers_for(data, smoke, target)[name](compute)
    assert fingerprint(target.network) == weights
    assert torch.equal(torch.get_rng_state(), state)


def test_snapshots_survive_a_kill_and_leave_the_training_alone(
    subject, compute, tmp_path, monkeypatch
):
    data, settings = subject
    drawn = []

    def draw(generator):
        drawn.append(classes := torch.arange(3))
        if len(drawn) == 5:
            raise KeyboardInterrupt
        return Images(to_pixels(generator(generator.noise(classes), classes)), classes)

    def train(compute):
        snapshots = Snapshots({1, 3, 4}, draw)
        result = outcome(trainers_for(data, settings)["paper"](compute, snapshots))
        return result, {epoch: images.pixels.tolist() for epoch, images in snapshots.taken.items()}

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    result, taken = train(compute)
    assert list(taken) == [1, 3, 4]
    assert taken[1] != taken[4]
    assert result == outcome(trainers_for(data, settings)["paper"](compute))
    with pytest.raises(KeyboardInterrupt):
        train(resumable := replace(compute, checkpoint=tmp_path / "state.pt"))
    assert train(resumable) == (result, taken)
    assert len(drawn) == 7


def test_snapshots_are_spaced_evenly():
    assert spaced_epochs(100, 4) == {1, 25, 50, 75, 100}
    assert spaced_epochs(3, 10) == {1, 2, 3}


def test_layers_are_trained_in_turn(data, target, smoke, compute):
    start, settings = build_gan(data, smoke.gan, compute), edited(smoke.paper, epochs=2)
    generator, _, curves = train_paper(data, target, start, smoke.gan, settings, compute)
    assert curves[-1]["step"] == 4
    moved = [bool(transformer.linear.weight.any()) for transformer in generator.transformers]
    assert moved == [True] * 4 + [False] * 2


@pytest.mark.parametrize("level", [30, 220])
def test_random_weights_start_at_the_datas_brightness(subject, compute, level):
    """Far from it, the generator overshoots into saturation and never draws anything."""
    data, settings = subject
    plain = Images(torch.full_like(data.train.pixels[:4], level), data.train.labels[:4])
    network = build(LeNet1, compute, shape=data.shape, classes=3, mean=0.2, std=0.3)
    target = WhiteBox(network.eval(), network.layers, data.shape)
    cold = edited(settings.paper, warm_start=False, epochs=1, lambda2=1)
    generator, _, _ = train_paper(
        replace(data, train=plain), target, None, settings.gan, cold, compute
    )
    drawn = generator(generator.noise(data.test.labels), data.test.labels)
    assert drawn.mean().item() == pytest.approx(level / 255, abs=0.08)


@pytest.mark.parametrize(("spoilt", "step"), [("loss", 46), ("weights", 50)])
def test_nan_stops_training_and_the_last_good_state_stays(
    data, compute, tmp_path, monkeypatch, spoilt, step
):
    """The state is saved every 10 steps, and step 46 spoils the loss, or the weights alone."""
    network, taken = torch.nn.Linear(1, 1), []
    compute = replace(compute, checkpoint=tmp_path / "state.pt")
    state = [network, descend := Descent({network: 0.1}, compute)]

    def take(_images, _labels, number):
        taken.append(number)
        descend(network(torch.ones(1)).sum() * (torch.nan if number == 45 else 1))
        return {"loss": network.bias.sum() if spoilt == "loss" else torch.ones(())}

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    schedule = loop.Schedule(Batches(data.train, 8, compute), 1000, phase=lambda number: number)
    with pytest.raises(FuzzGANError, match=rf"{spoilt} not finite by step {step}\..*state\.pt"):
        loop.train("x", take, schedule, state, compute)
    assert (len(taken), resume(compute, state)[0]) == (step, 40)
    assert network.bias.isfinite()


@pytest.mark.parametrize("damage", [lambda b: b[:-30], lambda b: b.replace(b"\0\0\x80?", b"1234")])
def test_a_damaged_checkpoint_is_named(compute, tmp_path, damage):
    compute = replace(compute, checkpoint=(path := tmp_path / "state.pt"))
    save(compute, 1, [], state := [torch.nn.LayerNorm(3)])
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(FuzzGANError, match=r"state\.pt is damaged"):
        resume(compute, state)


def test_extra_images_join_as_if_they_were_appended(data, compute):
    apart, joined = (
        Batches(data.train, 60, compute, data.test),
        Batches(data.train + data.test, 60, compute),
    )
    assert apart.per_epoch == 6
    for step in range(8):
        torch.testing.assert_close(apart[step], joined[step])


def test_ranks_share_each_batch_out(data, compute):
    whole, _ = Batches(data.train, 10, compute)[4]
    for rank in range(3):
        share, _ = Batches(data.train, 10, replace(compute, rank=rank, ranks=3))[4]
        assert torch.equal(share, whole[rank::3])
    with pytest.raises(FuzzGANError, match="3 processes cannot share a batch of 2"):
        Batches(data.train, 2, replace(compute, ranks=3))


def test_an_epoch_shows_each_image_once(data, compute):
    batches = Batches(data.train, 100, compute)
    first, second = (torch.cat([batches[s][0] for s in steps]) for steps in (range(3), range(3, 6)))
    assert len(first.unique(dim=0)) == 300
    assert not torch.equal(first, second)


def test_a_classifier_learns(data, target, smoke, compute):
    settings = edited(smoke.train_target, epochs=8, batch_size=30)
    train_classifier("", target.network, data.train, settings, compute)
    assert accuracy(target.network, data.test) > 0.95


def test_a_referee_learns_the_classes_and_none_of_them(data, smoke, compute):
    network = build(Referee, compute, shape=data.shape, classes=3, width=8)
    train_judge(
        "",
        network,
        data,
        edited(smoke.referee, steps=200, batch_size=48, augmentation=0.3),
        compute,
    )
    referee = Judge(network, 0.9)
    assert score_judge(referee, data.validation).accuracy > 0.95
    static = torch.randint(256, (20, *data.shape), dtype=torch.uint8)
    assert referee.probabilities(static).argmax(1).tolist() == [3] * 20
