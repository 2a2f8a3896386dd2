"""Which of a model's outputs is read, how, and which layers count for it."""

import numpy as np
import pytest
import timm
import torch
from torch import nn
from torchvision.models.convnext import CNBlock
from torchvision.models.swin_transformer import SwinTransformer

import fuzzgan
from fuzzgan import FuzzGANError, Model
from fuzzgan.oracle.supplied import SuppliedJudge
from fuzzgan.training.classifier import ClassifierSettings, train_classifier
from tests import models
from tests.making import stripes
from tests.targets import IMAGES, sizes, target_of
from tests.users import SHAPE, trained

DATA = stripes(300, (3, *SHAPE), 3)


@pytest.fixture(scope="module")
def npz(tmp_path_factory):
    np.savez(path := tmp_path_factory.mktemp("heads") / "d.npz", x=DATA.pixels, y=DATA.labels)
    return path


class TwoHeads(nn.Module):
    """`pack` gets the side head's logits, the main one's, and whether it is training."""

    def __init__(self, pack, main=None, side=None):
        super().__init__()
        self.side, self.main, self.pack = side or models.plain(), main or models.plain(), pack

    def forward(self, x):
        main = self.main(x)
        return self.pack(self.side(x), main, self.training or self.side.training)


@pytest.mark.parametrize("bias", [0, 8])
@pytest.mark.parametrize("ending", [torch.sigmoid, nn.Sigmoid()])
def test_one_sigmoid_a_class_is_that_classs_confidence(ending, bias):
    """With the bias, the sigmoids sum to one."""
    model = models.Wrapped(ending)
    model.body[-1].bias.data += bias * torch.tensor([1.5, -1.5, -1.5])
    network = (target := target_of(model)).network
    assert network.head.kind == "sigmoids"
    torch.testing.assert_close(network(IMAGES), model.body(IMAGES))
    torch.testing.assert_close(target.probabilities(network(IMAGES)), model(IMAGES))


def test_a_referee_of_sigmoids_that_are_all_low_passes_nothing():
    model = models.Wrapped(torch.sigmoid)
    model.body[-1].bias.data += torch.tensor([-5, -15, -15])
    assert SuppliedJudge(target_of(model).network, 3)(IMAGES).softmax(1)[:, 3].min() > 0.98


@pytest.mark.parametrize(
    ("pack", "name"),
    [
        (lambda side, main, _: (side, main), "1"),
        (lambda side, main, _: [main, side], "0"),
        (lambda side, main, _: {"a": side, "b": [main]}, "b.0"),
    ],
)
def test_of_two_heads_the_clearly_better_is_taken_with_its_own_layers(npz, pack, name):
    model = TwoHeads(pack, trained(DATA, 60))
    found = fuzzgan.check(Model(model, mean=0.1, std=0.2), npz)
    assert (found.head, found.layers) == (name, {"main.1": 6, "logits": 3})
    assert found.accuracy > 0.95
    assert "--output" in found.notes[0]


def test_heads_that_nothing_tells_apart_need_a_choice(npz):
    model = TwoHeads(lambda *given: given[:2], trained(DATA, 60), trained(DATA, 60, seed=1))
    for function in (fuzzgan.check, fuzzgan.measure_coverage):
        with pytest.raises(FuzzGANError, match="--output 0 or --output 1"):
            function(Model(model, mean=0.1, std=0.2), npz)
        assert "side.1" in function(Model(model, mean=0.1, std=0.2, output=0), npz).layers
    with pytest.raises(FuzzGANError, match=r"no output main\. It has: 0, 1"):
        fuzzgan.check(Model(model, output="main"), npz)


@pytest.mark.parametrize(
    "pack",
    [
        lambda side, main, training: (side, main) if training else main,
        lambda side, main, training: main if training else (main, main.argmax(1)),
        lambda side, main, training: main if training else main.softmax(1),
    ],
)
def test_retraining_trains_the_head_that_is_tested(compute, pack):
    model = TwoHeads(pack, nn.Sequential(nn.BatchNorm2d(3), models.plain()))
    target = target_of(model)
    assert not [layer for layer in target.layers if "side" in layer]
    settings = ClassifierSettings(epochs=10, batch_size=30, learning_rate=0.05)
    train_classifier("", target.network, DATA, settings, compute)
    assert (target.predict(DATA.pixels) == DATA.labels).double().mean() > 0.9
    assert torch.equal(target.network.model.side[0].weight, model.side[0].weight)
    assert target.network.model.main[0].num_batches_tracked == 100


def test_retrained_sigmoids_are_still_probabilities(compute):
    model = models.Wrapped(torch.sigmoid)
    model.body[-1].bias.data += 3
    network = target_of(model).network
    settings = ClassifierSettings(epochs=15, batch_size=30, learning_rate=0.05)
    train_classifier("", network, DATA, settings, compute)
    assert network.model(DATA.pixels / 255).sum(1).mean().item() == pytest.approx(1, abs=0.2)


def test_half_precision_probabilities_are_still_probabilities():
    class Half(models.Wrapped):
        def forward(self, x):
            with torch.autocast("cpu", torch.bfloat16):
                return super().forward(x)

    assert target_of(Half(lambda x: x.softmax(1))).network.head.kind == "probabilities"


def pooled(body, width):
    return nn.Sequential(body, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, 3))


class Dense(nn.Module):
    """It adds as many channels as the image is wide."""

    def __init__(self):
        super().__init__()
        self.conv, self.act = nn.Conv2d(3, 28, 1), nn.ReLU()

    def forward(self, x):
        return self.act(torch.cat([x, self.conv(x)], 1))


def swin():
    return SwinTransformer([4, 4], 24, [2], [2], [7, 7], num_classes=3)


def timms_swin():
    shape = {"embed_dim": 24, "depths": (1,), "num_heads": (2,)}
    return timm.models.SwinTransformer(img_size=28, num_classes=3, **shape)


@pytest.mark.parametrize(
    ("build", "layers"),
    [
        (swin, {"features.0.1": 24, "features.0.2": 24, "features.1.0": 24, "norm": 24}),
        (swin, {"features.1.0.attn": 24, "features.1.0.mlp.1": 96, "permute": 24}),
        (timms_swin, {"patch_embed.norm": 24, "layers.0.blocks.0.norm1": 24, "layers.0": 24}),
        (lambda: pooled(CNBlock(3, 1, 0), 3), {"0.block.1": 3, "0.block.2": 3, "0.block.6": 3}),
        (lambda: pooled(Dense(), 31), {"0.act": 31}),
    ],
)
def test_a_layer_is_counted_along_its_channels(build, layers):
    assert sizes(target_of(build(), side=28, layers=list(layers))) == layers


def test_channels_are_found_even_where_they_are_as_many_as_the_rows():
    model = pooled(nn.Sequential(nn.Conv2d(3, 7, 4, 4), CNBlock(7, 1, 0)), 7)
    images, seen = torch.rand(2, 3, 28, 28), []
    target = target_of(model, side=28, layers=["0.1.block.2"])
    model[0][1].block[2].register_forward_hook(lambda _, __, output: seen.append(output))
    model(images)
    torch.testing.assert_close(target.observe(images, signed=True).outputs[0], seen[0].mean((1, 2)))


def test_a_name_decides_unless_another_head_is_clearly_better(npz):
    def model(side):
        pack = lambda side, main, _: {"logits": side, "fused": main}  # noqa: E731
        return Model(TwoHeads(pack, trained(DATA, 60), side), mean=0.1, std=0.2)

    assert fuzzgan.check(model(trained(DATA, 60, seed=1)), npz).head == "logits"
    with pytest.raises(FuzzGANError, match="--output logits or --output fused"):
        fuzzgan.check(model(models.plain()), npz)


def test_sigmoids_that_are_very_sure_keep_their_slope():
    model = models.Wrapped(lambda x: (2 * x).sigmoid())
    model.body[-1].bias.data -= 20
    torch.testing.assert_close(target_of(model).network(IMAGES), 2 * model.body(IMAGES))
