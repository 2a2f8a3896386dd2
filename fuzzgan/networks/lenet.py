"""LeNet-1 as DeepXplore defines it: 5×5 kernels, same padding, ReLU, 2×2 max pooling."""

from collections import OrderedDict

from torch import Tensor, nn

from fuzzgan.data.images import Shape


class Standardise(nn.Module):
    def __init__(self, mean: float, std: float) -> None:
        super().__init__()
        self.mean, self.std = mean, std

    def forward(self, images: Tensor) -> Tensor:
        return (images - self.mean) / self.std


class LeNet1(nn.Sequential):
    # With the logits and the softmax, these are the paper's 6 layers.
    hidden_layers = ("conv1", "pool1", "conv2", "pool2")

    def __init__(self, shape: Shape, classes: int, mean: float, std: float) -> None:
        channels, height, width = shape
        super().__init__(
            OrderedDict(
                standardise=Standardise(mean, std),
                conv1=nn.Sequential(nn.Conv2d(channels, 4, 5, padding=2), nn.ReLU()),
                pool1=nn.MaxPool2d(2),
                conv2=nn.Sequential(nn.Conv2d(4, 12, 5, padding=2), nn.ReLU()),
                pool2=nn.MaxPool2d(2),
                flatten=nn.Flatten(),
                logits=nn.Linear(12 * (height // 4) * (width // 4), classes),
            )
        )
        self.shape = shape
