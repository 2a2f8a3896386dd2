"""Table VI and the comparison: score every source's candidates, and both suites."""

from dataclasses import asdict

from tqdm import tqdm

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.evaluation.quality import Panel
from fuzzgan.files import read_json, write_json
from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.fuzzing.samples import load_sources
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.validity.health import judge_problems, score_judge
from fuzzgan.validity.settings import ValiditySettings
from stages.inputs import compute_for, load_data, load_target
from stages.judges import load_judge, load_radii, reference_points
from stages.runner import GROUPS, Stage, run, warn


def main(stage: Stage) -> None:
    settings = stage.settings("validity", ValiditySettings)
    threshold = stage.settings("coverage", CoverageSettings).threshold
    data, compute = load_data(stage), compute_for(stage)
    referee, auditor = (load_judge(stage, name, compute) for name in ("referee", "auditor"))
    target, radii = load_target(stage, compute), load_radii(stage)
    panel = Panel(
        target, referee, auditor, reference_points(stage, referee, data), radii, settings.sample
    )
    with compute.seeded():
        score = score_judge(auditor, data.validation)
    target_accuracy = read_json(stage.result("train_target"))["validation_accuracy"]
    sources = tqdm(load_sources(stage.samples_folder, *GROUPS).items(), "error rate")
    result = {
        "auditor": asdict(score),
        "problems": warn(judge_problems("auditor", score, target_accuracy, settings)),
        "sources": {
            name: panel.score_candidates(samples.candidates)
            | panel.score_tests(samples.for_retraining + samples.for_scoring, threshold)
            for name, samples in sources
        },
        "suites": {
            name: panel.score_suite(load_suite(stage.suite(name)).tests, threshold)
            for name in METHODS
        },
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
