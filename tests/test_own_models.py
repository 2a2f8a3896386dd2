from argparse import Namespace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from fuzzgan.classifiers.fitting import choose_size
from fuzzgan.classifiers.loading import load_model
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.networks.weights import fingerprint
from fuzzgan.oracle.kinship import related
from fuzzgan.searches.refereed.aim import Aim
from tests import models
from tests.targets import CPU, IMAGES, SHAPE, sizes, target_of


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize(
    ("build", "layers"),
    [
        (models.nested_residual, {"1.inner.relu": 4, "1.relu": 4}),
        (models.in_place, {"1": 4}),
        (models.Twice, {"relu#1": 4, "relu#2": 7}),
        (models.Functional, {"conv": 4, "dense": 8}),
        (models.Transformer, {"patches": 8, "block.linear1": 16, "block.linear2": 8}),
        (
            lambda: models.Transformer(False),
            {"patches": 8, "block.linear1": 16, "block.linear2": 8},
        ),
        (models.in_train_mode, {"2.1": 6}),
        (models.constant_and_single, {"dead.1": 4, "single.1": 1}),
        (models.weight_normed, {"1": 6}),
    ],
)
def test_a_model_keeps_its_answers_and_every_neuron_can_be_aimed_at(build, layers, smoke):
    model = build()
    target = target_of(model, mean=[0.1, 0.2, 0.3], std=0.5)
    assert sizes(target) == layers
    expected = model.eval()((IMAGES - torch.tensor([0.1, 0.2, 0.3]).view(3, 1, 1)) / 0.5)
    torch.testing.assert_close(target.observe(IMAGES).logits, expected, atol=1e-4, rtol=1e-4)
    assert target.predict(torch.zeros(0, *SHAPE, dtype=torch.uint8)).tolist() == []
    neurons = torch.arange(target.neurons)
    images, zeros = IMAGES[neurons % 5].requires_grad_(), torch.zeros_like(neurons)
    aim = Aim(target, smoke.refereed.model_copy(update={"lambda2": 1.0}), [])
    aim.loss(seen := aim.observe(images), zeros, neurons, zeros).sum().backward()
    assert images.grad.isfinite().all()
    assert images.grad.any()
    assert seen.scaled().isfinite().all()


def test_a_layer_is_read_before_an_in_place_relu_overwrites_it():
    model, images = models.in_place(), IMAGES.clone().requires_grad_()
    target = target_of(model, layers=["0"])
    outputs = target.observe(images).outputs[0]
    outputs.sum().backward()
    torch.testing.assert_close(outputs, model[0](IMAGES).abs().mean((2, 3)))


def test_each_call_of_a_module_is_a_layer_of_its_own():
    model = models.Twice()
    first = model.a(IMAGES).relu()
    outputs = target_of(model).observe(IMAGES).outputs
    torch.testing.assert_close(outputs[0], first.mean((2, 3)))
    torch.testing.assert_close(outputs[1], model.b(first).relu().mean((2, 3)))


@pytest.mark.parametrize("batch_first", [True, False])
def test_a_transformers_neurons_are_features_averaged_over_tokens(batch_first):
    model, seen = models.Transformer(batch_first).eval(), []
    target = target_of(model)
    model.block.linear1.register_forward_hook(lambda _, __, output: seen.append(output))
    model(IMAGES)
    expected = seen[0].mean(int(batch_first))
    torch.testing.assert_close(target.observe(IMAGES, signed=True).outputs[1], expected)


def test_layers_are_chosen_by_name_or_pattern():
    assert sizes(target_of(models.Twice(), layers=["relu#2", "a"])) == {"a": 4, "relu#2": 7}
    assert list(sizes(target_of(models.nested_residual(), layers=["*.conv", "1"]))) == [
        *("1.conv", "1.inner.conv", "1")
    ]
    with pytest.raises(FuzzGANError, match=r"no layer conv9\. It has: a, relu#1"):
        target_of(models.Twice(), layers=["conv9"])


@pytest.mark.parametrize(
    ("finish", "kind"),
    [
        (lambda x: x.softmax(1), "probabilities"),
        (
            lambda x: (2 * x).softmax(1) ** 0.5 / ((2 * x).softmax(1) ** 0.5).sum(1, True),
            "probabilities",
        ),
        (lambda x: x.log_softmax(1), "log-probabilities"),
        (lambda x: (x.softmax(1), x, x), "logits"),
        (lambda x: (x.repeat(1, 4), x), "logits"),
        (lambda x: {"loss": x.sum(), "aux": -x, "logits": x}, "logits"),
        (lambda x: models.Outputs(-x, x), "logits"),
        (lambda x: x[:, :, None, None], "logits"),
    ],
)
def test_any_form_of_output_gives_the_same_probabilities(finish, kind):
    model = models.Wrapped(finish)
    network = target_of(model).network
    assert [head.kind for head in network.heads] == [kind]
    torch.testing.assert_close(network(IMAGES).softmax(1), model.body(IMAGES).softmax(1))


def test_saturated_probabilities_keep_their_slope():
    model = models.Wrapped(lambda x: x.softmax(1))
    model.body[-1].bias.data[0] = 500
    torch.testing.assert_close(target_of(model).network(IMAGES), model.body(IMAGES))


@pytest.mark.parametrize("finish", [lambda x: x, torch.squeeze, torch.sigmoid])
@pytest.mark.parametrize("bias", [0.5, -3.0])
def test_one_binary_output_is_two_classes(finish, bias):
    """With the first bias, the logits themselves lie between 0 and 1."""
    model = models.Wrapped(finish, classes=1)
    model.body[-1].weight.data /= 10
    model.body[-1].bias.data[0] = bias
    target = target_of(model, classes=2)
    torch.testing.assert_close(
        target.network(IMAGES).softmax(1)[:, 1:], model.body(IMAGES).sigmoid()
    )
    assert (target.classes, target.layers) == (2, ["body.1", "logits"])


def test_grey_and_colour_are_converted_for_the_model():
    grey_model, colour_model = models.plain(channels=1), models.plain()
    luma = 0.299 * IMAGES[:, :1] + 0.587 * IMAGES[:, 1:2] + 0.114 * IMAGES[:, 2:]
    torch.testing.assert_close(target_of(grey_model).network(IMAGES), grey_model(luma))
    expected = colour_model(luma.repeat(1, 3, 1, 1))
    torch.testing.assert_close(target_of(colour_model).network(luma), expected)


def test_a_model_that_cannot_take_the_images_says_what_it_was_given():
    with pytest.raises(FuzzGANError, match=r"(?s)3, 12, 18\).*--size"):
        target_of(nn.Sequential(nn.Flatten(), nn.Linear(10, 3)))
    with pytest.raises(FuzzGANError, match="a score for each image and class"):
        target_of(models.Wrapped(lambda x: x.argmax(1)))


def test_the_size_is_the_images_own_only_if_most_agree():
    settings = ModelSettings(model="test")
    assert choose_size(settings, nn.Identity(), [(8, 9), (8, 9), (5, 5)]) == (8, 9)
    with pytest.raises(FuzzGANError, match=r"mixed sizes.*--size"):
        choose_size(settings, nn.Identity(), [(8, 9), (5, 5)])


@pytest.mark.parametrize("size", ["96x128", "96 128", "96,128", [96, 128]])
def test_sizes_as_people_type_them(size):
    assert ModelSettings(model="test", size=size).size == (96, 128)


def loaded(folder, spec="tests.models:plain", weights=None, **options):
    return load_model(
        ModelSettings(model=spec, weights=weights, **options), folder, None, CPU
    ).model


def prefixed(prefix, state):
    return {prefix + name: value for name, value in state.items()}


@pytest.mark.parametrize(
    "pack",
    [
        lambda state: state,
        lambda state: prefixed("module.", state),
        lambda state: prefixed("module._orig_mod.", state),
        lambda state: {"epoch": 3, "args": Namespace(lr=1), "best": np.float64(1), "model": state},
        lambda state: {"state_dict": prefixed("net.", state) | {"loss.weight": torch.ones(3)}},
        lambda state: {"ema": {k: 0 * v for k, v in state.items()}, "state_dict": state},
        lambda state: [state, {"state": {0: {"exp_avg": torch.ones(2)}}}],
    ],
)
def test_weights_are_found_in_a_checkpoint(tmp_path, pack):
    model = models.plain()
    nn.init.normal_(model[0].weight)
    torch.save(pack(model.state_dict()), tmp_path / "w.pt")
    assert fingerprint(loaded(tmp_path, weights="w.pt")) == fingerprint(model)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickled_code_never_runs(tmp_path):
    torch.save(
        {"model": models.plain().state_dict(), "x": Trap(tmp_path / "ran")}, tmp_path / "w.pt"
    )
    with pytest.raises(FuzzGANError, match="could run code"):
        loaded(tmp_path, weights="w.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda state: models.plain(classes=5).state_dict(), r"size mismatch for 4\.weight"),
        (lambda state: {k: v for k, v in state.items() if k != "4.bias"}, r"lack: 4\.bias"),
        (lambda state: state | {"9.weight": torch.ones(1)}, r"model lacks: 9\.weight"),
        (lambda state: {"teacher": state, "student": state}, "several sets"),
        (lambda state: {"epoch": 3}, "no state dict"),
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, content, message):
    torch.save(content(models.plain().state_dict()), tmp_path / "w.pt")
    with pytest.raises(FuzzGANError, match=message):
        loaded(tmp_path, weights="w.pt")


@pytest.mark.parametrize("name", ["w.pt", "w.safetensors"])
@pytest.mark.parametrize("content", [b"", b"version https://git-lfs", b"PK\x03\x04cut"])
def test_damaged_weights_are_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FuzzGANError, match=name):
        loaded(tmp_path, weights=name)


def test_a_file_may_give_a_function_a_class_or_a_model_and_import_its_neighbours(tmp_path):
    (tmp_path / "neighbour_of_net.py").write_text("from tests.models import Twice")
    (tmp_path / "net.py").write_text(
        "from neighbour_of_net import Twice\nready = Twice()\ndef build(): return Twice()\n"
        "def number(): return 3\ndef leave(): raise SystemExit(1)"
    )
    for name in ("Twice", "ready", "build"):
        assert isinstance(loaded(tmp_path, f"net.py:{name}"), models.Twice)
    for spec, message in {
        "net.py:number": "not int",
        "net.py:leave": "SystemExit",
        "net.py:absent": "no attribute 'absent'",
        "gone.py:build": "no file",
        "net.py": "file.py:name",
        "timm:no_such_model": "no model called",
    }.items():
        with pytest.raises(FuzzGANError, match=message):
            loaded(tmp_path, spec)


def test_timms_model_takes_its_classes_and_channels_from_the_weights(tmp_path):
    import timm

    model = timm.create_model("test_vit", num_classes=3, in_chans=1, img_size=(16, 32))
    save_file(prefixed("module.", model.state_dict()), tmp_path / "w.safetensors")
    settings = ModelSettings(model="timm:test_vit", weights="w.safetensors", size="16x32")
    assert fingerprint(load_model(settings, tmp_path, None, CPU).model) == fingerprint(model)


def test_torchscript_is_refused_in_every_form(tmp_path):
    """PyTorch can no longer write it, so these have only its marks."""
    with ZipFile(tmp_path / "s.pt", "w") as archive:
        archive.writestr("s/constants.pkl", b"")
    nn.Module.__init__(script := object.__new__(torch.jit.ScriptModule))
    for load in (
        lambda: loaded(tmp_path, "s.pt"),
        lambda: loaded(tmp_path, weights="s.pt"),
        lambda: target_of(script),
    ):
        with pytest.raises(FuzzGANError, match=r"TorchScript.*state_dict"):
            load()


def test_backbones_are_related_by_family_or_by_shape():
    import timm
    from torchvision import models as vision

    with torch.device("meta"):
        resnet, convnext, vit = (
            timm.create_model(name, num_classes=0)
            for name in ("resnet18", "convnext_atto", "vit_small_patch14_dinov2")
        )
        renamed = nn.Sequential(*vision.resnet18().children())
        targets = (vision.convnext_tiny(), vision.vit_b_16(), renamed, models.plain())
    assert [[related(t, b) for b in (convnext, vit, resnet)] for t in targets] == [
        [True, False, False],
        [False, True, False],
        [False, False, True],
        [False, False, False],
    ]


def test_an_ensemble_is_not_taken_for_one_of_its_members():
    class Ensemble(nn.Module):
        def __init__(self):
            super().__init__()
            self.members = nn.ModuleList([models.plain(), models.plain()])
            for member in self.members:
                member[-1].bias.data[0] = 30

        def forward(self, x):
            return sum(member(x).softmax(1) for member in self.members) / 2

    model = Ensemble()
    torch.testing.assert_close(target_of(model).network(IMAGES), model(IMAGES).log())


def test_a_model_that_squeezes_takes_a_lone_image():
    model = models.Wrapped(lambda x: x.squeeze().log_softmax(1))
    target = target_of(model)
    alone, together = (target.observe(images).outputs for images in (IMAGES[:1], IMAGES))
    torch.testing.assert_close(alone, [layer[:1] for layer in together])


def test_a_grey_model_that_folds_channels_into_its_batch_gets_one():
    model = nn.Sequential(nn.Flatten(0, 1), nn.Flatten(), nn.Linear(216, 3))
    assert target_of(model, mean=IMAGES.mean()).network.preprocessing.channels == 1


def test_two_versions_of_a_model_each_get_their_own_files(tmp_path):
    for version in ("ReLU", "Tanh"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "parts.py").write_text(f"from torch.nn import {version} as Part")
        (tmp_path / version / "net.py").write_text("from parts import Part")
    for version in ("ReLU", "Tanh", "ReLU"):
        assert type(loaded(tmp_path, f"{version}/net.py:Part")).__name__ == version


def test_modules_that_ask_for_their_version_load_even_without_counters(tmp_path):
    from torchvision.models import mnasnet0_5

    state = {k: v for k, v in mnasnet0_5().state_dict().items() if "num_batches" not in k}
    torch.save(
        {"model": state, "args": Namespace(data=tmp_path), "x": np.ones(2)}, tmp_path / "w.pt"
    )
    model = loaded(tmp_path, "torchvision.models:mnasnet0_5", "w.pt")
    assert torch.equal(model.classifier[1].weight, state["classifier.1.weight"])
