"""Try readings of the paper's equations and values of lambda2, after `dvc repro`.

Each row is a short training from the warm start. It is scored against validation images and by
the referee alone, so that neither the test images nor the auditor choose a setting.
"""

from dataclasses import replace

import torch

from fuzzgan.core.errors import guarded
from fuzzgan.core.shares import share
from fuzzgan.coverage.registry import CoverageSettings
from fuzzgan.oracle.distances import distinct_share, nearest_distances
from fuzzgan.paper.enhancement import aimed_statistics, gains, neuron_statistics
from fuzzgan.paper.method import PaperGenerator, PaperSettings, train_paper
from fuzzgan.report.markdown import gain, percent, table
from fuzzgan.searches.gan.settings import GanSettings
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Setting, Step
from fuzzgan.steps.judges import References, TheRadii, TheReferee
from fuzzgan.steps.machine import Computing
from fuzzgan.steps.models import Target
from fuzzgan.steps.warm_start import CleanGan
from stages.runner import job_for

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


def trial(
    settings: PaperSettings,
    gan: GanSettings,
    coverage: CoverageSettings,
    data: Data,
    target: Target,
    referee: TheReferee,
    references: References,
    radii: TheRadii,
    warm: CleanGan,
    compute: Computing,
) -> list[str]:
    assert warm is not None
    generator, _, _ = train_paper(data, target, warm, gan, settings, compute)
    method, threshold = PaperGenerator(target, generator), coverage.threshold
    with compute.seeded():
        images = method.candidates(CANDIDATES)
        aimed = aimed_statistics(method, torch.arange(target.neurons), IMAGES_PER_NEURON, threshold)
    real = neuron_statistics(target, data.validation[:IMAGES_PER_NEURON].pixels, threshold)
    errors = target.predict(images.pixels) != images.labels
    points = referee.points(images.pixels)
    natural = nearest_distances(points, references) <= radii.natural
    return [
        *(percent(share(flags)) for flags in (errors, errors & referee.passes(images), natural)),
        percent(distinct_share(points, radii.distinct)),
        *map(gain, gains(aimed, real, torch.arange(target.neurons)).values()),
    ]


def main() -> None:
    job, rows = replace(job_for("mnist"), step=Step("paper_search", trial)), []
    for *readings, lambda2 in TRIALS:
        changes = dict(zip(READINGS, readings, strict=True)) | {"epochs": EPOCHS}
        settings = Setting("paper", PaperSettings).value(job).model_copy(update=changes)
        rows.append(
            [
                *readings,
                lambda2 or "by layer",
                *job.call(trial, settings=settings.overridden(None, lambda2)),
            ]
        )
    scores = ["Errors", "Passed errors", "Natural", "Distinct", "Output", "Activations"]
    print(table(["Eq. 2 on generated", "Eq. 6 on", "Eq. 7 on", "λ2", *scores], rows))


if __name__ == "__main__":
    guarded(main)
