from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch import nn
from torchvision.models import vgg11_bn

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Images
from fuzzgan.networks.backbone import Backbone, pretrained_file
from fuzzgan.networks.summary import describe
from fuzzgan.networks.targets import Vgg11
from fuzzgan.networks.weights import load_network, save_network
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.networks import JUDGE_KINDS
from fuzzgan.oracle.training import build_judge
from fuzzgan.paper.params import check_params
from fuzzgan.searches.gan.discriminator import Discriminator
from fuzzgan.searches.gan.encoders import Layout
from fuzzgan.searches.gan.generator import Generator

SHAPE = (3, 64, 64)


def test_vgg_has_torchvisions_convolutions_and_15_layers():
    def convolutions(network):
        return [m.weight.shape for m in network.modules() if isinstance(m, nn.Conv2d)]

    network = Vgg11(SHAPE, 4, mean=0, std=1, width=64).eval()
    with torch.device("meta"):
        assert convolutions(network) == convolutions(vgg11_bn())
    target = WhiteBox(network, network.layers, SHAPE)
    # 2,752 in the convolutions, 1,472 in the pools, 512 and 4.
    assert (len(target.layers), target.neurons, target.classes) == (15, 4740, 4)
    seen = target.observe(torch.rand(2, *SHAPE))
    torch.testing.assert_close(seen.rankings()[:, -4:], seen.logits.abs())


def test_the_lsun_networks_are_table_twos():
    generator = Generator(SHAPE, 4, 8, 4, layer_sizes=[3] * 15, architecture="lsun")
    discriminator = Discriminator(SHAPE, 4, 4, 0, "lsun")
    parts = (
        generator.encoder,
        generator.transformers,
        generator.reconstructor,
        discriminator.trunk,
    )
    assert [describe(part)["layers"] for part in parts] == [
        "Linear, ResidualBlock × 2",
        "(Embedding + Linear + ResidualBlock + ResidualBlock) × 15",
        "ResidualBlock × 8, BatchNorm2d, Upsample, (Conv2d + BatchNorm2d + LeakyReLU) × 2, "
        "Conv2d, PixelShuffle",
        "ResidualBlock × 4, Flatten",
    ]


def test_new_transformers_change_nothing_and_a_trained_one_only_its_own_layer():
    generator = Generator((3, 33, 40), 2, 4, 2, layer_sizes=[2, 3], architecture="lsun").eval()
    classes, noise = torch.zeros(5, dtype=torch.long), torch.randn(5, 4)

    def draw(*neurons):
        torch.manual_seed(0)  # The same grain.
        return generator(noise, classes, *neurons)

    assert draw().shape == (5, 3, 33, 40)
    torch.testing.assert_close(draw(torch.arange(5)), draw())
    for parameter in generator.transformers[1].parameters():
        nn.init.normal_(parameter)
    changed = (draw(torch.arange(5)) - draw()).abs().amax((1, 2, 3)) > 1e-5
    assert changed.tolist() == [False, False, True, True, True]


def test_each_classs_layout_codes_are_white():
    labels = torch.arange(2000) % 2
    shared = torch.randint(50, (2000, 1, 1, 1)) * (1 + labels).view(-1, 1, 1, 1)
    images = Images((shared + torch.randint(156, (2000, 3, 2, 2))).to(torch.uint8), labels)
    noise, _ = Layout(images, 2, noise_size=6, cell_pixels=1)(*images.on("cpu"))
    for label in (0, 1):
        own = noise[labels == label]
        assert own.mean(0).abs().max() < 0.1
        torch.testing.assert_close(own.T.cov(), torch.eye(6), atol=0.15, rtol=0)


def test_a_photo_judge_starts_from_its_backbone_and_needs_it_only_once(
    photo_data, photo_smoke, compute, tmp_path
):
    weights = Path(photo_smoke.referee.backbone.weights)
    network = build_judge("referee", photo_data, photo_smoke.referee, Path(), compute).eval()
    stem = network.backbone.model.stem[0].weight
    assert torch.equal(stem, load_file(weights)["stem.0.weight"])
    save_network(network, tmp_path / "judge.safetensors")
    loaded = Judge(load_network(JUDGE_KINDS, tmp_path / "judge.safetensors", compute), 0.9)
    features = network.backbone(photo_data.test.on("cpu")[0])
    torch.testing.assert_close(loaded.points(photo_data.test.pixels), features)
    assert loaded.probabilities(photo_data.test.pixels).shape == (60, 4)


def test_every_backbone_takes_an_empty_batch(backbones):
    for model in backbones:
        backbone = Backbone(model, 32)
        assert backbone(torch.zeros(0, *SHAPE)).shape == (
            0,
            backbone(torch.zeros(1, *SHAPE)).shape[1],
        )


def test_bad_backbones_are_named(backbones, tmp_path):
    with pytest.raises(FuzzGANError, match="backbone resnet19"):
        Backbone("resnet19", 32)
    with pytest.raises(FuzzGANError, match="backbone test_resnet"):
        Backbone("test_resnet", 32).load(backbones["test_vit"]["weights"], Path())
    with pytest.raises(FuzzGANError, match=r"(?s)gone\.safetensors.*the cure"):
        pretrained_file("gone.safetensors", tmp_path, "the cure")


def test_the_judges_may_not_share_a_backbone(params):
    params["lsun"]["auditor"]["backbone"]["model"] = "convnext_atto"
    with pytest.raises(FuzzGANError, match="different backbones"):
        check_params(params | {"subjects": ["lsun"]})


def test_the_full_budget_is_table_three(params):
    lsun = check_params(params | {"subjects": ["lsun"], "budget": "full"})["lsun"]
    paper = lsun.paper
    assert (paper.learning_rate, paper.batch_size, paper.epochs) == (0.0004, 128, 1200)
    assert (paper.lambda1, len(paper.lambda2), paper.warm_start) == (0.1, 15, False)
    assert (lsun.prepare.images_per_category, lsun.target.width) == (None, 64)
    assert (lsun.coverage.threshold, lsun.enhancement.suite_size) == (0.4, 1000)
