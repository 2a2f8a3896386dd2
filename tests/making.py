"""Data and stand-in networks that the tests make for themselves."""

import gzip
import hashlib
import struct
from io import BytesIO
from pathlib import Path

import torch
from PIL import Image
from safetensors.torch import save_file
from torch import nn

from fuzzgan.data.idx import FILES
from fuzzgan.data.images import Dataset, Images
from fuzzgan.data.pictures import Framing
from fuzzgan.oracle.judge import Judge
from fuzzgan.reading.decoding import decode_all
from fuzzgan.searches.search import Search
from fuzzgan.suites.saving import Findings

ROOT = Path(__file__).parent.parent


def stripes(count, shape, classes):
    """A bright bar whose height in the image gives the class, with random ends and noise."""
    generator = torch.Generator().manual_seed(count)
    labels = torch.arange(count) % classes
    _, height, width = shape
    centre = (labels + 0.5) / classes * height + torch.randn(count, generator=generator) * 0.4
    rows = (-((torch.arange(height) + 0.5 - centre[:, None]) ** 2) / 2).exp()
    start = torch.rand(count, 1, generator=generator) * width / 2
    columns = (torch.arange(width) >= start) & (torch.arange(width) < start + width / 2)
    noise = torch.rand(count, *shape, generator=generator) * 0.1
    images = (rows[:, None, :, None] * columns[:, None, None, :] + noise).clamp(0, 1)
    return Images((images * 255).to(torch.uint8), labels)


def stripes_dataset(shape):
    images = stripes(420, shape, classes=3)
    return Dataset(["a", "b", "c"], images[:300], images[300:360], images[360:])


def encoded(pixels, kind="JPEG", **options):
    """One image, (3, H, W), as a file's bytes."""
    Image.fromarray(pixels.permute(1, 2, 0).numpy()).save(file := BytesIO(), kind, **options)
    return file.getvalue()


def tiny_backbones(folder):
    """Settings for three of timm's smallest models, with random weights in local files."""
    import timm

    settings = {}
    for model in ("test_convnext", "test_vit", "test_resnet"):
        with torch.random.fork_rng():
            torch.manual_seed(0)
            save_file(
                timm.create_model(model).state_dict(), path := folder / f"{model}.safetensors"
            )
        settings[model] = {"model": model, "weights": str(path), "side": 32}
    return settings


def with_backbones(params, backbones):
    lsun = params["lsun"]
    users = (lsun["referee"], lsun["auditor"], lsun["warm_start"]["photos"])
    for user, backbone in zip(users, backbones.values(), strict=True):
        user["backbone"] = backbone
    return params


def idx_files(train, test, side=12, classes=4):
    """The four decompressed files of a small MNIST look-alike, by key."""
    files = {}
    for name, count in (("train", train), ("test", test)):
        images = stripes(count, (1, side, side), classes)
        header = struct.pack(">4I", 2051, count, side, side)
        files[f"{name}_images"] = header + images.pixels.numpy().tobytes()
        files[f"{name}_labels"] = struct.pack(">2I", 2049, count) + bytes(images.labels.tolist())
    return files


def checksums(files):
    return {part: hashlib.md5(content).hexdigest() for part, content in files.items()}


def write_mirror(folder, files):
    (folder / "mnist").mkdir(parents=True)
    for part, content in files.items():
        (folder / "mnist" / f"{FILES[part]}.gz").write_bytes(gzip.compress(content))


class Reads(nn.Module):
    """Gives the pixels of one row as its logits, so that a test can write the answers."""

    def __init__(self, row, outputs):
        super().__init__()
        self.row, self.outputs = row, outputs
        self.scale = nn.Parameter(torch.tensor(20.0), requires_grad=False)

    def forward(self, images):
        return self.scale * images[:, 0, self.row, : self.outputs]


def scripted(*rows):
    """Pixels (N, 1, rows, 4). Each argument lists the lit column of that row, image by image."""
    lit = nn.functional.one_hot(torch.tensor(rows).T, 4)
    return (lit * 255).to(torch.uint8)[:, None]


def reading_judge(row):
    """Three classes and "none of these"."""
    return Judge(Reads(row, 4), 0.9)


class Scripted(Search):
    """A search whose `draw` is the test's."""

    def __init__(self, target, draw):
        super().__init__(target)
        self._draw = draw

    def draw(self, starts, neurons, cells):
        return self._draw(starts, neurons, cells)


def findings_of(images, target):
    """Each test is read as the next class, and aimed at the next neuron."""
    count = len(images)
    rows, wrong = torch.arange(count), (images.labels + 1) % 3
    confidences = torch.full([count], 0.75), torch.ones(count), 1 - rows / max(count, 1)
    by_layer = [layer / 8 for layer in range(len(target.layers))]
    tests = images, rows, wrong, rows % target.neurons, *confidences, images[:0]
    return Findings(*tests, 99, "size", 0.5, by_layer, torch.tensor([1]))


def decoded(images, shape):
    """A selection of a user's images, stretched to `shape`."""
    return decode_all(images, shape, Framing(mode="stretch", scaled=shape[1:]))
