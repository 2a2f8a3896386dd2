import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from fuzzgan.classifiers.classifier import min_max
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.devices import choose_device
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.networks.blocks import folded
from fuzzgan.networks.peers import PLANS, Peer
from fuzzgan.networks.summary import describe
from fuzzgan.networks.targets import LeNet1
from fuzzgan.networks.weights import build, fingerprint, load_network, save_network
from fuzzgan.oracle.networks import Auditor, Referee
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.refereed.editor import Editor
from fuzzgan.searches.refereed.one_pass import OnePassEditor


def test_lenet_has_the_papers_neurons():
    network = LeNet1((1, 28, 28), 10, mean=0, std=1)
    target = WhiteBox(network, network.layers, network.shape)
    assert target.layer_sizes == [4, 4, 12, 12, 10, 10]
    assert target.neurons == 52
    assert target.neuron_names[8] == "conv2:0"


def test_neuron_outputs_match_a_pass_by_hand(target, data):
    images, _ = data.test.on("cpu")
    network = target.network
    conv1 = F.conv2d((images - 0.2) / 0.3, *network.conv1[0].parameters(), padding=2).relu()
    seen, logits = target.observe(images), network(images)
    torch.testing.assert_close(seen.outputs[0], conv1.mean((2, 3)))
    torch.testing.assert_close(seen.outputs[1], F.max_pool2d(conv1, 2).mean((2, 3)))
    torch.testing.assert_close(seen.outputs[4], logits.abs())
    torch.testing.assert_close(seen.outputs[5], logits.softmax(1))
    torch.testing.assert_close(target.observe(images, signed=True).outputs[4], logits)
    assert not any(module._forward_hooks for module in network.modules())


def test_min_max_by_hand():
    outputs = torch.tensor([[1.0, 2.0, 5.0], [3.0, 3.0, 3.0]])
    assert min_max(outputs).tolist() == [[0, 0.25, 1], [0, 0, 0]]


@given(st.integers(1, 3), st.integers(4, 21), st.integers(4, 21))
def test_the_generator_draws_any_shape(channels, height, width):
    generator = Generator((channels, height, width), 3, noise_size=4, width=4, layer_sizes=[2, 3])
    classes = torch.tensor([0, 2])
    images = generator(generator.noise(classes), classes, torch.tensor([1, 4]))
    assert images.shape == (2, channels, height, width)
    assert 0 <= images.min() <= images.max() <= 1


def test_each_neuron_uses_its_own_layers_transformer_only():
    generator = Generator((1, 8, 8), 3, noise_size=4, width=4, layer_sizes=[2, 3])
    for transformer in generator.transformers:
        nn.init.normal_(transformer.linear.weight)
    classes, neurons = torch.zeros(5, dtype=torch.long), torch.arange(5)
    noise = torch.ones(5, 4)
    mixed = generator(noise, classes, neurons)
    torch.testing.assert_close(mixed[:2], generator(noise[:2], classes[:2], neurons[:2], layer=0))
    torch.testing.assert_close(mixed[2:], generator(noise[2:], classes[2:], neurons[2:], layer=1))
    assert len(mixed.flatten(1).unique(dim=0)) == 5


def editor_for(shape, **bounds):
    return Editor(
        shape, 3, 5, width=4, rounds=2, cell_pixels=4, bounds={"kind": "strokes", **bounds}
    )


@given(st.integers(0, 1000), st.sampled_from([1, 1000]))
def test_no_weights_take_an_edit_past_its_bounds(seed, scale):
    torch.manual_seed(seed)
    editor = editor_for((1, 21, 21), max_warp=0.2, max_stroke_pixels=0, max_fade=0.4)
    nn.init.normal_(editor.act.weight, std=scale)
    dot = torch.zeros(1, 1, 21, 21)
    dot[..., 10, 10] = 0.5
    zero = torch.tensor([0])
    edited = editor(dot, zero, zero, lambda images, *_: images.sum((1, 2, 3))).detach()
    # 0.2 half-widths are 2.1 pixels, and bilinear sampling reaches less than one further.
    assert edited[..., 7:14, 7:14].sum() == pytest.approx(edited.sum())
    assert edited.max() <= 0.5 * 1.4 + 1e-6


def test_an_untrained_edit_goes_down_the_slope(data):
    editor = editor_for(data.shape, max_warp=0.05, max_stroke_pixels=0.5, max_fade=0.4)
    images, labels = data.test.on("cpu")
    with torch.no_grad():
        edited = editor(images, labels, labels, lambda images, *_: images.sum((1, 2, 3)))
    assert (edited.sum((1, 2, 3)) < images.sum((1, 2, 3))).all()


def test_weights_round_trip(target, compute, tmp_path):
    path = tmp_path / "target.safetensors"
    save_network(target.network, path)
    loaded = load_network(LeNet1, path, compute.stream("other"))
    assert fingerprint(loaded) == fingerprint(target.network)
    fresh = build(LeNet1, compute.stream("other"), **loaded.arguments)
    assert fingerprint(fresh) != fingerprint(loaded)
    with pytest.raises(FuzzGANError, match="Cannot load a Generator"):
        load_network(Generator, path, compute)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(FuzzGANError, match="Cannot load a LeNet1"):
        load_network(LeNet1, path, compute)


def test_describe_groups_repeats():
    network = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2), nn.ReLU(), nn.Tanh())
    assert describe(network) == {"layers": "(Linear + ReLU) × 2, Tanh", "parameters": 12}


def test_an_absent_device_is_an_error():
    with pytest.raises(FuzzGANError, match="cuda:99"):
        choose_device("cuda:99")


@pytest.mark.parametrize("kind", [Referee, Auditor])
def test_a_judge_with_its_norms_folded_answers_as_before(kind):
    judge, images = kind((1, 13, 18), 3, 4), torch.rand(8, 1, 13, 18)
    judge(images)
    before = judge.eval()(images)
    assert not [part for part in folded(judge).modules() if isinstance(part, nn.BatchNorm2d)]
    torch.testing.assert_close(judge(images), before)


@pytest.mark.parametrize("plan", PLANS)
def test_every_peer_takes_odd_sides(plan):
    assert Peer(plan, (3, 13, 18), 4, 0, 1)(torch.rand(2, 3, 13, 18)).shape == (2, 4)


def test_the_one_pass_editor_asks_the_target_only_when_told_to(smoke):
    editor = OnePassEditor((1, 13, 18), 3, 5, 8, 4, smoke.refereed.edit.bounds.model_dump())
    images, classes, asked = torch.rand(4, 1, 13, 18), torch.zeros(4).long(), []

    def brightness(edited):
        asked.append(edited)
        return edited.mean((1, 2, 3))

    plain = editor(images, classes, classes, brightness)
    assert not asked
    assert editor(images, classes, classes, brightness, steps=3).mean() < 0.9 * plain.mean()
