import pytest
import torch
from hypothesis import settings

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute
from fuzzgan.core.settings import read_params
from fuzzgan.networks.targets import LeNet1
from fuzzgan.networks.weights import build
from fuzzgan.paper.params import check_params
from tests.browsers import chromium, tab  # noqa: F401
from tests.commands import call, users_run  # noqa: F401
from tests.making import ROOT, stripes_dataset, tiny_backbones, with_backbones
from tests.trainers import trainers_for

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files first, so that the workers end together."""
    items.sort(key=lambda item: "pipeline" not in item.path.name)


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
    return stripes_dataset((3, 13, 18))


@pytest.fixture(scope="session")
def backbones(tmp_path_factory):
    return tiny_backbones(tmp_path_factory.mktemp("backbones"))


@pytest.fixture
def photo_smoke(params, backbones):
    params = with_backbones(params, backbones) | {"subjects": ["lsun"], "budget": "smoke"}
    return check_params(params)["lsun"]


@pytest.fixture
def photo_data():
    return stripes_dataset((3, 32, 32))


@pytest.fixture(params=["mnist", "lsun"])
def subject(request):
    """Data and smoke settings, for each subject in turn."""
    prefix = "photo_" if request.param == "lsun" else ""
    return tuple(request.getfixturevalue(prefix + name) for name in ("data", "smoke"))


@pytest.fixture
def trainers(subject):
    return trainers_for(*subject)


@pytest.fixture
def target(data, compute):
    network = build(LeNet1, compute, shape=data.shape, classes=3, mean=0.2, std=0.3)
    return WhiteBox(network.eval().requires_grad_(False), network.layers, data.shape)
