"""The repair as parts, in a user's own training loop."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import nn
from torch.utils.data import DataLoader
from torchvision import tv_tensors

import fuzzgan
from fuzzgan import FuzzGANError
from fuzzgan.core.files import read_json
from fuzzgan.data.images import to_float, to_picture
from fuzzgan.steps.mend import _favour
from tests import models
from tests.making import ROOT, stripes

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("call")]
IMAGES = stripes(60, (1, 12, 18), 3)


def test_it_gives_back_what_it_is_given_and_leaves_labels_and_masks_alone():
    augment, pixels = fuzzgan.Augment("run", p=1), stripes(1, (3, 40, 50), 3).pixels[0]
    for image in (
        pixels,
        to_float(pixels).half(),
        tv_tensors.Image(pixels),
        pixels.expand(2, 3, 40, 50),
    ):
        changed, label, mask = augment(image, torch.tensor(2), tv_tensors.Mask(pixels))
        assert (type(changed), changed.dtype, changed.shape) == (
            type(image),
            image.dtype,
            image.shape,
        )
        assert not torch.equal(changed, image)
        assert (label, torch.equal(mask, pixels)) == (2, True)
    assert augment(to_picture(pixels).convert("P")).size == (50, 40)
    assert torch.equal(fuzzgan.Augment("run", p=0)(pixels), pixels)
    with pytest.raises(FuzzGANError, match="before Normalize"):
        augment(to_float(pixels) * 4 - 2)


def test_the_diagnosis_sets_the_odds_and_test_photos_do_not():
    moves = [{"name": name, "strengths": [0, 1]} for name in "ab"]
    facts = {"moves": moves, "broken": [0, 1, 2, 9], "changes": [[[0, 4]]] * 3 + [[[1, 4]]]}
    assert _favour(facts, validation=5) == pytest.approx({("a", 1): 7 / 6, ("b", 1): 2 / 3})


def test_workers_that_start_afresh_load_a_users_condition_and_differ():
    Path("mine.py").write_text(
        "def dim(image, by):\n    return image.point(lambda v: v * (1 - by))"
    )
    augment = fuzzgan.Augment("run", p=1, conditions=["mine.py:dim", "turn"])
    same = [IMAGES.pixels[0]] * 2
    first, second = DataLoader(
        same, None, collate_fn=augment, num_workers=2, multiprocessing_context="forkserver"
    )
    assert not torch.equal(first, second)


def test_the_hard_batch_is_harder_and_the_model_is_left_as_it_was():
    body = models.plain(1)
    body.load_state_dict(load_file("frail.safetensors"))
    model = nn.Sequential(body, nn.BatchNorm1d(3), nn.Dropout())
    augment = fuzzgan.Augment("run", p=1, settings={"retrain.practice.wear": 0})
    images, labels = (to_float(IMAGES.pixels) - 0.1) / 0.2, IMAGES.labels
    model[2].eval()
    with torch.autocast("cpu"):
        easy, hard = (augment.hardest(model, images, labels, tries) for tries in (1, 8))
        assert model[0](hard).requires_grad
    assert F.cross_entropy(body(hard), labels) > 1.2 * F.cross_entropy(body(easy), labels)
    assert hard.min() == pytest.approx(-0.5)
    assert ([each.training for each in model], model[1].num_batches_tracked) == (
        [True, True, False],
        0,
    )
    with pytest.raises(FuzzGANError, match="class index"):
        augment.hardest(model, images, F.one_hot(labels))


def test_plain_and_lightning_loops_keep_in_step_under_ddp():
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
    ]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run(
        [*torchrun, "-m", "tests.own_loop"],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        check=True,
        timeout=200,
    )
    first, second = (read_json(Path(f"{rank}.json")) for rank in (0, 1))
    assert first == second
    assert [steps for _, steps in first] == [3, 3]
