import pytest
import torch
from hypothesis import settings

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.networks.lenet import LeNet1
from fuzzgan.networks.weights import build
from fuzzgan.params import check_params
from fuzzgan.settings import read_params
from fuzzgan.target.model import Target
from tests.making import ROOT, stripes

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    monkeypatch.delenv("FUZZGAN_MIRROR", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    torch.manual_seed(0)


@pytest.fixture
def compute():
    return Compute(torch.device("cpu"), seed=0)


@pytest.fixture
def params():
    return read_params(ROOT / "params.yaml")


@pytest.fixture
def smoke(params):
    return check_params(params | {"budget": "smoke"})["mnist"]


@pytest.fixture
def data():
    """Unlike MNIST in every way: three colours, three classes, odd and unequal sides."""
    images = stripes(420, (3, 13, 18), classes=3)
    return Dataset(["a", "b", "c"], images[:300], images[300:360], images[360:])


@pytest.fixture
def target(data, compute):
    network = build(LeNet1, compute, shape=data.shape, classes=3, mean=0.2, std=0.3)
    return Target(network.eval().requires_grad_(False), network.hidden_layers, data.shape)
