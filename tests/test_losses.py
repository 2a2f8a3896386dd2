from math import e, log

import pytest
import torch
from torch import tensor

from fuzzgan.target.model import Observation
from fuzzgan.training import equations, hinges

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
    losses = hinges.neuron_hinge(seen, layer_of, tensor([1, 3, 5]), goal=0.25)
    assert losses.tolist() == [0.25 + 3 / 4, 0, 0.25 + 1]


def test_spread_hinge():
    images = tensor([[0.0, 0], [3, 4], [30, 40]]).view(3, 1, 1, 2)
    assert hinges.spread_hinge(images, 7).tolist() == [2, 2, 0]


def test_identical_images_give_a_finite_slope():
    images = torch.ones(2, 1, 2, 2, requires_grad=True)
    hinges.spread_hinge(images, 1).sum().backward()
    assert images.grad.isfinite().all()


def test_lambdas_weigh_the_aim(target, data, smoke):
    images, classes = data.test[:2].on("cpu")
    neurons = tensor([0, 8])  # In conv1 and in conv2.
    seen, settings = target.observe(images), smoke.refereed.overridden(3.0, 0.0)
    settings.lambda2["conv2"] = 7.0
    error = hinges.error_hinge(seen.logits, classes, settings.error_margin)
    neuron = hinges.neuron_hinge(seen, target.layer_of, neurons, settings.neuron_margin)
    assert neuron.min() > 0
    expected = 3 * error + tensor([0, 7]) * neuron
    torch.testing.assert_close(hinges.Aim(target, settings)(images, classes, neurons), expected)
