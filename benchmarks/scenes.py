"""Train a VGG-11 and a ResNet-18 on photos, and make a run of each for `make bench`."""

from argparse import ArgumentParser
from pathlib import Path

import timm
from torch import nn

import fuzzgan
from benchmarks.stand_in import photos_by_class
from fuzzgan.core.devices import set_up
from fuzzgan.core.errors import guarded
from fuzzgan.core.files import atomic_folder, write_bytes
from fuzzgan.core.settings import default_params, general_settings
from fuzzgan.data.images import Dataset, pixel_statistics
from fuzzgan.data.pictures import Framing
from fuzzgan.networks.blocks import Standardise
from fuzzgan.networks.targets import build_target
from fuzzgan.networks.weights import save_network, serialise
from fuzzgan.paper.params import check_params
from fuzzgan.params import own_policy
from fuzzgan.reading.decoding import decode_all
from fuzzgan.reading.selection import select_all
from fuzzgan.reading.splits import split_up
from fuzzgan.training.classifier import ClassifierSettings, train_classifier

SHAPE = (3, 64, 64)
RESNET = "resnet18.a1_in1k"
FINE_TUNING = ClassifierSettings(epochs=1, batch_size=32, learning_rate=0.001)
# The benchmark draws its own tests, so each run's suite may be short.
SHORT_SUITE = {"rule.search": "edit", "fuzz.max_attempts": 125, "samples.candidates": 125}


def _unpack(tars: dict[str, Path], folder: Path) -> None:
    with atomic_folder(folder) as scratch:
        for split, tar in tars.items():
            for label, photos in enumerate(photos_by_class(tar).values()):
                (place := scratch / split / f"class{label}").mkdir(parents=True)
                for number, photo in enumerate(photos):
                    (place / f"{number}.jpg").write_bytes(photo)


def _targets(photos: Path, out: Path) -> dict[str, fuzzgan.Model]:
    params = default_params() | {"subjects": ["lsun"], "budget": "quick"}
    lsun, compute = check_params(params)["lsun"], set_up(general_settings(params))
    reading = own_policy(params, "quick", {}).reading
    splits = split_up(images := select_all(photos, None, reading), reading)
    framing = Framing(mode="stretch", scaled=SHAPE[1:])
    train, validation, test = (decode_all(s, SHAPE, framing) for s in splits.parts.values())
    data = Dataset(images.classes, train, validation, test)
    vgg, resnet = out / "vgg.safetensors", out / "resnet.safetensors"
    mean, std = pixel_statistics(data.train.pixels)
    if not vgg.exists():
        network = build_target(data, lsun.target, compute)
        train_classifier("VGG-11", network, data.train, lsun.train_target, compute)
        save_network(network, vgg)
    if not resnet.exists():
        with compute.seeded():
            model = timm.create_model(RESNET, pretrained=True, num_classes=len(data.classes))
        whole = compute.place(nn.Sequential(Standardise(mean, std), model))
        train_classifier("ResNet-18", whole, data.train, FINE_TUNING, compute)
        write_bytes(resnet, serialise(model))
    return {
        "VGG-11": fuzzgan.Model(str(vgg)),
        "ResNet-18": fuzzgan.Model(f"timm:{RESNET}", resnet, mean, std, SHAPE[1:]),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="a tar of CLASS/NAME.jpg")
    parser.add_argument("val", type=Path, help="the same, held out")
    parser.add_argument("out", type=Path, help="a new folder, or one to resume")
    arguments = parser.parse_args()
    if not (photos := arguments.out / "photos").exists():
        with atomic_folder(arguments.out) as scratch:
            _unpack({"train": arguments.train, "val": arguments.val}, scratch / photos.name)
    for name, model in _targets(photos, arguments.out).items():
        print(fuzzgan.run(model, photos, arguments.out / name, settings=SHORT_SUITE).folder)


if __name__ == "__main__":
    guarded(main)
