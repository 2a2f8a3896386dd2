"""A user's folder: net.py, weights and images of stripes, with settings that run in seconds."""

import json
import shutil

import torch
import torch.nn.functional as F
from PIL import Image
from safetensors.torch import save_file

from tests import models
from tests.making import ROOT, stripes

CLASSES = ["=high", "mid|dle", "écho <b>"]
SHAPE = (12, 18)
# A bar's height is its class, so large shifts would change it.
SMALL = {
    "referee": {"steps": 120, "width": 8, "augmentation": 0.25, "batch_size": 32},
    "auditor": {"steps": 120, "width": 8, "augmentation": 0.25, "batch_size": 32},
    "validity": {"confidence": 0.6},
    "refereed": {"steps": 40, "edit": {"rounds": 3, "width": 8, "bounds": {"max_warp": 0.1}}},
    "coverage": {"range_images": 10},
    "fuzz": {"min_tests": 20, "max_tests": 20, "max_attempts": 1000},
    "retrain": {
        "epochs": 10,
        "batch_size": 32,
        "learning_rate": 0.01,
        "repeats": 5,
        "practice": {"reach": 0.3},
    },
}
MODEL = "--model net.py:build --weights frail.safetensors"
NORMALISED = "--mean 0.1 --std 0.2"
SUBJECT = f"{MODEL} {NORMALISED} --data images"
SETS = " ".join(f"--set {k}={json.dumps(v, separators=(',', ':'))}" for k, v in SMALL.items())
RUN = f"run {SUBJECT} --budget smoke {SETS}"


def trained(images, steps, seed=0):
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        model = models.plain(channels=images.pixels.shape[1])
    adam = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(steps):
        adam.zero_grad()
        F.cross_entropy(model((images.pixels / 255 - 0.1) / 0.2), images.labels).backward()
        adam.step()
    return model


def write_images(folder, images):
    for number, (pixels, label) in enumerate(zip(images.pixels, images.labels, strict=True)):
        (folder / CLASSES[label]).mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(pixels.permute(1, 2, 0).squeeze(2).numpy())
        image.save(folder / CLASSES[label] / f"{number}.png")


def write_user(folder, channels=1):
    """The target is frail: it leans to the first class. Two images are mislabelled."""
    train, held_out = (stripes(count, (channels, *SHAPE), 3) for count in (300, 120))
    held_out.labels[:2] = torch.tensor([1, 0])
    write_images(folder / "images/train", train)
    write_images(folder / "images/val", held_out)
    shutil.copy(ROOT / "tests/models.py", folder / "net.py")
    with (folder / "net.py").open("a") as code:
        code.write("\nprint('chatter')\ntorch.set_grad_enabled(False)\n")
        code.write(f"def build():\n    return plain({channels})\n")
    frail = trained(train, steps=40)
    frail[-1].bias.data[0] += lead_of(frail, train).quantile(0.1)
    save_file(frail.state_dict(), folder / "frail.safetensors")
    torch.save(trained(train, steps=150, seed=1).state_dict(), folder / "strong.pt")
    return folder


@torch.no_grad()
def lead_of(model, images):
    others = images[images.labels != 0]
    logits = model((others.pixels / 255 - 0.1) / 0.2)
    return logits.amax(1) - logits[:, 0]
