from math import e, log

import pytest
import torch
from torch import tensor

from fuzzgan.classifiers.classifier import Observation
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.searches import hinges
from fuzzgan.searches.gan import equations
from fuzzgan.searches.hinges import NaturalHinge, spread_hinge
from fuzzgan.searches.refereed.aim import Aim, rare_neurons
from tests.making import Reads, scripted

ODDS = tensor([[0, log(3)]])  # Probabilities 1/4 and 3/4.
FIRST, SECOND = tensor([0]), tensor([1])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (equations.discriminator_loss(tensor(2.0), tensor(3.0)), 5),
        (equations.class_loss(ODDS, SECOND), -log(3 / 4)),
        (equations.real_loss(tensor([log(3)]), tensor([log(4)])), -log(3 / 4) - log(1 / 5)),
        (equations.generator_loss(tensor(1.0), tensor(-4.0), tensor(3.0), 0.5, 2), 5),
        (equations.valid_loss(tensor(1.0), tensor([log(3)])), 1 - log(3 / 4)),
        (equations.error_loss(ODDS, FIRST), log(1 / 4)),
        (equations.neuron_loss(tensor([[0.0, 1, 0]]), SECOND), -log(e / (e + 2))),
    ],
    ids=range(1, 8),
)
def test_equation(value, expected):
    assert value.item() == pytest.approx(expected)


def test_error_and_referee_hinges():
    logits, classes = tensor([[5.0, 1, 2], [0, 1, 9]]), tensor([0, 0])
    assert hinges.error_hinge(logits, classes, 2).tolist() == [5, 0]
    assert hinges.referee_hinge(logits, classes, 2).tolist() == [0, 11]


def test_neuron_hinge_looks_only_at_the_neurons_layer():
    hidden, logits = tensor([[1.0, 2, 5]] * 3), tensor([[-30.0, 10]] * 3)
    seen = Observation(logits, [hidden, logits.abs(), logits.softmax(1)])
    layer_of = tensor([0, 0, 0, 1, 1, 2, 2])
    losses = hinges.neuron_hinge(seen, layer_of, tensor([1, 3, 5]), goal=tensor(0.25))
    # The last trails the only other neuron by the whole range, of which a tenth is the least span.
    assert losses.expm1().tolist() == pytest.approx([0.25 + 3 / 4, 0, 0.25 + 10])


def test_spread_hinge():
    images = tensor([[0.0, 0], [3, 4], [30, 40]])
    assert hinges.spread_hinge(images, 7).tolist() == [2, 2, 0]


def test_identical_images_give_a_finite_slope():
    images = torch.ones(2, 4, requires_grad=True)
    hinges.spread_hinge(images, 1).sum().backward()
    assert images.grad.isfinite().all()


def test_the_lowest_neuron_of_a_layer_still_has_a_slope():
    hidden, logits = tensor([[1.0, 2, 5]], requires_grad=True), torch.zeros(1, 2)
    seen = Observation(logits, [hidden, logits, logits])
    hinges.neuron_hinge(seen, tensor([0, 0, 0, 1, 1, 2, 2]), FIRST, tensor(0.0)).backward()
    assert hidden.grad[0, 0] < 0


def test_lambdas_and_rarity_weigh_the_aim(target, data, smoke):
    images, classes = data.test[:3].on("cpu")
    neurons = tensor([0, 8, 9])  # One of conv1, and two of conv2.
    seen, settings = target.observe(images), smoke.refereed.overridden(3.0, 0.0)
    settings.lambda2["conv2"] = 7.0
    goals = tensor([settings.neuron_margin] * 2 + [settings.rare.output - 1])
    error = hinges.error_hinge(seen.logits, classes, settings.error_margin)
    neuron = hinges.neuron_hinge(seen, target.layer_of, neurons, goals)
    assert neuron.min() > 0
    aim = Aim(target, settings, ["conv2:1"])
    expected = 3 * error + tensor([0, 7, 7 * settings.rare.weight]) * neuron
    torch.testing.assert_close(aim.loss(seen, classes, neurons, 0 * neurons), expected)
    counts = aim.neurons_to_practise(100_000).bincount()
    assert counts[9] / counts[8] == pytest.approx(settings.rare.practice, rel=0.1)


def test_rare_neurons(smoke):
    real = scripted([0] * 60 + [1] * 39 + [2])
    found = rare_neurons(
        WhiteBox(Reads(0, 3), ["logits", "softmax"], (1, 1, 4)), real, 0.6, smoke.refereed.rare
    )
    assert found == ["logits:2", "softmax:2"]


def test_spread_also_keeps_away_from_earlier_images():
    points, earlier = torch.tensor([[0.0, 0], [10, 0]]), torch.tensor([[3.0, 4], [50, 50]])
    assert spread_hinge(points, 9, earlier).tolist() == pytest.approx([4, 9 - 65**0.5])


def test_the_natural_hinge_is_the_distance_past_the_goal_to_the_nearest_real_image():
    real, points = torch.rand(200, 5), 3 * torch.rand(20, 5)
    wanted = (torch.cdist(points, real).amin(1) - 2).clamp_min(0)
    torch.testing.assert_close(NaturalHinge(real, 2, torch.device("cpu"))(points), wanted)
