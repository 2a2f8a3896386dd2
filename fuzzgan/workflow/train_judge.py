"""Train the referee or the auditor."""

from fuzzgan.files import write_bytes, write_json
from fuzzgan.networks.pretrained import BACKBONE_REMEDY, pretrained_file
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import save_network
from fuzzgan.training.judge import build_judge, train_judge
from fuzzgan.training.settings import JudgeSettings
from fuzzgan.workflow.inputs import load_data
from fuzzgan.workflow.judges import is_supplied
from fuzzgan.workflow.resuming import resumable
from fuzzgan.workflow.stage import Stage


def train_judge_step(stage: Stage) -> None:
    name, settings = stage.variant, stage.settings(stage.variant, JudgeSettings)
    if is_supplied(stage, name):
        write_bytes(stage.weights(name), b"")  # DVC wants the file. `inspect` has kept the weights.
        write_json(stage.result(stage.name), {"supplied": True})
        return
    backbone = settings.backbone
    pretrained = (
        pretrained_file(backbone.weights, stage.root, BACKBONE_REMEDY) if backbone else None
    )
    data, compute = load_data(stage), resumable(stage, settings, pretrained)
    network = build_judge(name, data, settings, pretrained, compute)
    curves = train_judge(name, network, data, settings, compute)
    if not compute.writes:
        return
    save_network(network, stage.weights(name))
    write_json(
        stage.result(stage.name), {"networks": {name.title(): describe(network)}, "curves": curves}
    )
