import pytest
import yaml

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import BUDGETS, read_params
from fuzzgan.networks.targets import LeNet1
from fuzzgan.paper.params import check_params
from fuzzgan.paper.report.published import PUBLISHED
from tests.making import ROOT


def changed(params, path, value):
    *parents, last = path.split(".")
    place = params
    for key in parents:
        place = place[key]
    place[last] = value
    return params


def test_budgets_choose_their_own_values(params):
    epochs = [check_params(params | {"budget": b})["mnist"].paper.epochs for b in BUDGETS]
    assert epochs == [params["mnist"]["paper"]["epochs"][b] for b in BUDGETS]


def test_full_budget_is_table_three(params):
    paper, published = check_params(params | {"budget": "full"})["mnist"].paper, PUBLISHED["mnist"]
    for key in ("learning_rate", "batch_size", "epochs", "lambda1"):
        assert getattr(paper, key) == getattr(published, key)
    assert not paper.warm_start


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("lamda1", 0.1, "lamda1: unknown key"),
        ("lambda1", -1, "lambda1: .* greater than or equal to 0"),
        ("lambda1", "0,1", "lambda1: .*'0,1'"),
        ("lambda1", True, "lambda1: .*should be a number"),
        ("lambda1", float("nan"), "lambda1: .*finite"),
        ("budget", "fast", "budget: .*'quick'"),
        ("device", "gpu", "device: "),
        ("subjects", ["cifar"], "'cifar' is not one of mnist"),
        ("mnist.retrain.epoch", 3, "mnist.retrain.epoch: unknown key"),
        ("mnist.target.epochs", 2.5, "mnist.target.epochs: "),
        ("mnist.target.epochs", {"smoke": 1, "quik": 2}, "mnist.target.epochs: .*quik"),
        ("mnist.refereed.edit.max_fade", 2, "mnist.refereed.edit.max_fade: "),
        ("mnist.paper.lambda2", {"conv9": 1}, "lambda2: .*conv9"),
        ("mnist.fuzz.min_tests", 10**6, "mnist.fuzz: .*min_tests"),
        ("mnist.inception_score.images", 10**6, "inception_score.images is above"),
    ],
)
def test_a_bad_parameter_is_named(params, path, value, message):
    with pytest.raises(FuzzGANError, match=message):
        check_params(changed(params, path, value))


def test_numbers_as_dvc_writes_them(params):
    written = yaml.safe_load("rate: 2e-05")["rate"]
    assert isinstance(written, str)
    subject = check_params(changed(params, "mnist.paper.learning_rate", written))["mnist"]
    assert subject.paper.learning_rate == 0.00002


def test_top_level_lambdas_override_a_method(smoke):
    assert smoke.paper.overridden(None, None) == smoke.paper
    overridden = smoke.refereed.overridden(0.0, 2.0)
    assert overridden.lambda1 == 0
    assert overridden.lambda2_by_layer(LeNet1.layers) == [2.0] * 6


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_params_saved_on_windows(tmp_path, params, encoding):
    text = (ROOT / "params.yaml").read_text("utf-8").replace("\n", "\r\n")
    (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
    assert read_params(tmp_path / "params.yaml") == params


@pytest.mark.parametrize("text", ["", "a: [1", "a:\n\tb: 1"])
def test_unreadable_params(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(FuzzGANError, match=r"params\.yaml"):
        read_params(tmp_path / "params.yaml")
