"""Table V: the inception score of real test images, or of both methods' candidates."""

from fuzzgan.evaluation.inception import class_probabilities, inception_score, load_inception
from fuzzgan.evaluation.settings import InceptionSettings
from fuzzgan.files import write_json
from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.fuzzing.samples import load_sources
from fuzzgan.workflow.inputs import compute_for
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    settings, compute = stage.settings("inception_score", InceptionSettings), compute_for(stage)
    scores = {}
    if settings.enabled:
        network = load_inception(settings.weights, stage.root, compute)
        for name, samples in load_sources(stage.samples_folder, stage.variant).items():
            if name in ("real", *METHODS):
                pixels = samples.candidates.pixels[: settings.images]
                score = inception_score(class_probabilities(network, pixels, compute.device))
                scores[name] = {"score": score, "images": len(pixels)}
    write_json(stage.result(stage.name), scores)


if __name__ == "__main__":
    run(main)
