"""Train the referee or the auditor."""

from fuzzgan.files import write_json
from fuzzgan.networks.judges import JUDGES
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import build, save_network
from fuzzgan.training.judge import train_judge
from fuzzgan.training.settings import JudgeSettings
from stages.inputs import load_data, resumable
from stages.runner import Stage, run


def main(stage: Stage) -> None:
    name, settings = stage.variant, stage.settings("judges", JudgeSettings)
    data, compute = load_data(stage), resumable(stage, settings)
    network = build(
        JUDGES[name], compute, shape=data.shape, classes=len(data.classes), width=settings.width
    )
    curves = train_judge(name, network, data, settings, compute)
    save_network(network, stage.weights(name))
    write_json(
        stage.result(stage.name), {"networks": {name.title(): describe(network)}, "curves": curves}
    )


if __name__ == "__main__":
    run(main)
