"""The paper's two classifiers under test."""

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset, pixel_statistics
from fuzzgan.errors import FuzzGANError
from fuzzgan.networks.lenet import LeNet1
from fuzzgan.networks.settings import TargetSettings
from fuzzgan.networks.vgg import Vgg11
from fuzzgan.networks.weights import build

TARGET_KINDS: tuple[type[LeNet1 | Vgg11], ...] = (LeNet1, Vgg11)


def build_target(data: Dataset, settings: TargetSettings, compute: Compute) -> LeNet1 | Vgg11:
    mean, std = pixel_statistics(data.train.pixels)
    subject = {"shape": data.shape, "classes": len(data.classes), "mean": mean, "std": std}
    if settings.network == "lenet1":
        return build(LeNet1, compute, **subject, width=settings.width)
    if min(data.shape[1:]) < 32:
        raise FuzzGANError(f"VGG-11 needs 32×32 pixels or more. The images are {data.shape[1:]}.")
    return build(Vgg11, compute, **subject, width=settings.width)
