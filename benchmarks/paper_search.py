"""Try readings of the paper's equations and values of lambda2, after `dvc repro`.

Each row is a short training from the warm start. It is scored against validation images and by
the referee alone, so that neither the test images nor the auditor choose a setting.
"""

import torch

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.errors import guarded
from fuzzgan.evaluation.enhancement import aimed_statistics, gains, neuron_statistics
from fuzzgan.evaluation.shares import share
from fuzzgan.fuzzing.methods import paper_method
from fuzzgan.report.markdown import gain, percent, table
from fuzzgan.training.paper import train_paper
from fuzzgan.training.settings import GanSettings, PaperSettings
from fuzzgan.validity.distances import distinct_share, nearest_distances
from fuzzgan.workflow.inputs import compute_for, load_data, load_target
from fuzzgan.workflow.judges import load_judge, load_radii, reference_points
from fuzzgan.workflow.stage import Stage
from fuzzgan.workflow.warm import load_warm_start
from stages.runner import stage_for

EPOCHS = 2
CANDIDATES = 1000
IMAGES_PER_NEURON = 100
READINGS = ("class_head_sees_generated", "error_outputs", "neuron_outputs")
# The three readings, then lambda2 for every layer. None is the layers' values in params.yaml.
TRIALS = [
    (True, "softmax", "scaled", None),
    (True, "softmax", "scaled", 1),
    (True, "softmax", "scaled", 10),
    (True, "softmax", "raw", None),
    (False, "softmax", "scaled", None),
    (True, "logits", "scaled", None),
    (False, "logits", "scaled", 20),
]


def trial(stage: Stage, settings: PaperSettings) -> list[str]:
    data, compute, radii = load_data(stage), compute_for(stage), load_radii(stage)
    target, referee = load_target(stage, compute), load_judge(stage, "referee", compute)
    warm = load_warm_start(stage, compute)
    generator, _, _ = train_paper(
        data, target, warm, stage.settings("gan", GanSettings), settings, compute
    )
    method, threshold = (
        paper_method(target, generator),
        stage.settings("coverage", CoverageSettings).threshold,
    )
    with compute.seeded():
        images = method.candidates(method.random_neurons(CANDIDATES))
        aimed = aimed_statistics(method, torch.arange(target.neurons), IMAGES_PER_NEURON, threshold)
    real = neuron_statistics(target, data.validation[:IMAGES_PER_NEURON].pixels, threshold)
    errors = target.predict(images.pixels) != images.labels
    points = referee.points(images.pixels)
    natural = nearest_distances(points, reference_points(stage, referee, data)) <= radii.natural
    return [
        *(percent(share(flags)) for flags in (errors, errors & referee.passes(images), natural)),
        percent(distinct_share(points, radii.distinct)),
        *map(gain, gains(aimed, real, torch.arange(target.neurons)).values()),
    ]


def main() -> None:
    stage, rows = stage_for("paper_search", "mnist"), []
    for *readings, lambda2 in TRIALS:
        changes = dict(zip(READINGS, readings, strict=True)) | {"epochs": EPOCHS}
        settings = stage.settings("paper", PaperSettings).model_copy(update=changes)
        rows.append(
            [*readings, lambda2 or "by layer", *trial(stage, settings.overridden(None, lambda2))]
        )
    scores = ["Errors", "Passed errors", "Natural", "Distinct", "Output", "Activations"]
    print(table(["Eq. 2 on generated", "Eq. 6 on", "Eq. 7 on", "λ2", *scores], rows))


if __name__ == "__main__":
    guarded(main)
