"""Table V: the inception score of real test images, or of both methods' candidates."""

from typing import Annotated

from fuzzgan.core.files import write_json
from fuzzgan.paper.inception import (
    InceptionSettings,
    class_probabilities,
    inception_score,
    load_inception,
)
from fuzzgan.paper.inputs import GroupsSources
from fuzzgan.paper.method import METHODS
from fuzzgan.steps.job import Result, Root, Setting
from fuzzgan.steps.machine import Machine
from stages.runner import run


def main(
    settings: Annotated[InceptionSettings, Setting("inception_score", InceptionSettings)],
    sources: GroupsSources,
    root: Root,
    machine: Machine,
    out: Result,
) -> None:
    scores = {}
    if settings.enabled:
        network = load_inception(settings.weights, root, machine)
        for name, samples in sources.items():
            if name in ("real", *METHODS):
                pixels = samples.candidates.pixels[: settings.images]
                score = inception_score(class_probabilities(network, pixels, machine.device))
                scores[name] = {"score": score, "images": len(pixels)}
    write_json(out, scores)


if __name__ == "__main__":
    run(main)
