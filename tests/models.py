"""Small classifiers with the habits of real ones. All take 3×12×18 images and have 3 classes."""

from collections import namedtuple

import torch
import torch.nn.functional as F
from torch import nn


def plain(channels=3, classes=3):
    return nn.Sequential(
        nn.Conv2d(channels, 6, 3, padding=1),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d((6, 1)),
        nn.Flatten(),
        nn.Linear(36, classes),
    )


class Block(nn.Module):
    def __init__(self, inner=None):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(4, 4, 3, padding=1), nn.BatchNorm2d(4)
        self.inner, self.relu = inner or nn.Identity(), nn.ReLU(inplace=True)

    def forward(self, x):
        out = self.inner(self.norm(self.conv(x)))
        out = out + x
        return self.relu(out)


def nested_residual():
    return nn.Sequential(nn.Conv2d(3, 4, 1), Block(Block()), nn.Flatten(), nn.Linear(864, 3))


def in_place():
    return nn.Sequential(nn.Conv2d(3, 4, 1), nn.ReLU(True), nn.Flatten(), nn.Linear(864, 3))


class Twice(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.relu = nn.Conv2d(3, 4, 3), nn.Conv2d(4, 7, 3), nn.ReLU()
        self.head = nn.Linear(7, 3)

    def forward(self, x):
        return self.head(self.relu(self.b(self.relu(self.a(x)))).mean((2, 3)))


class Functional(nn.Module):
    """It also calls view(), which fails on channels-last tensors, and spoils its input."""

    def __init__(self):
        super().__init__()
        self.conv, self.dense, self.head = nn.Conv2d(3, 4, 1), nn.Linear(864, 8), nn.Linear(8, 3)

    def forward(self, x):
        x = F.relu(self.conv(x.mul_(2)), inplace=True)
        return self.head(torch.tanh(self.dense(x.view(x.size(0), -1))))


class Transformer(nn.Module):
    def __init__(self, batch_first=True):
        super().__init__()
        self.patches, self.batch_first = nn.Conv2d(3, 8, 6, 6), batch_first
        self.block = nn.TransformerEncoderLayer(8, 2, 16, batch_first=batch_first)
        self.head = nn.Linear(8, 3)

    def forward(self, x):
        tokens = self.patches(x).flatten(2).permute((0, 2, 1) if self.batch_first else (2, 0, 1))
        return self.head(self.block(tokens).mean(int(self.batch_first)))


def in_train_mode():
    return nn.Sequential(nn.BatchNorm2d(3), nn.Dropout(0.5), plain()).train()


def constant_and_single():
    """Layer 1 is always 0, and layer 4 has one neuron."""

    class Narrow(nn.Module):
        def __init__(self):
            super().__init__()
            self.dead = nn.Sequential(nn.Conv2d(3, 4, 1), nn.ReLU())
            self.single = nn.Sequential(nn.Conv2d(3, 1, 1), nn.Tanh())
            self.head = nn.Linear(216, 3)
            nn.init.constant_(self.dead[0].bias, -100)

        def forward(self, x):
            return self.head((self.dead(x).sum(1, keepdim=True) + self.single(x)).flatten(1))

    return Narrow()


def weight_normed():
    model = plain()
    nn.utils.weight_norm(model[0])
    return model


class Wrapped(nn.Module):
    """Gives `finish` of a plain model's logits."""

    def __init__(self, finish, classes=3):
        super().__init__()
        self.body, self.finish = plain(classes=classes), finish

    def forward(self, x):
        return self.finish(self.body(x))


Outputs = namedtuple("Outputs", "aux_logits logits")
