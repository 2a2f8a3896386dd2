"""Table VI and the comparison: score each source's candidates, the snapshots and both suites."""

from tqdm import tqdm

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.files import write_json
from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.fuzzing.samples import load_sets, load_sources
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.workflow.audit import assemble_panel, auditors_health
from fuzzgan.workflow.inputs import load_data
from fuzzgan.workflow.stage import Stage
from stages.runner import GROUPS, run


def main(stage: Stage) -> None:
    threshold = stage.settings("coverage", CoverageSettings).threshold
    panel, result = assemble_panel(stage, load_data(stage)), auditors_health(stage)
    sources = tqdm(load_sources(stage.samples_folder, *GROUPS).items(), "error rate")
    result |= {
        "sources": {
            name: panel.score_candidates(samples.candidates)
            | panel.score_tests(samples.for_retraining + samples.for_scoring, threshold)
            for name, samples in sources
        },
        "epochs": {
            epoch: panel.score_candidates(drawn)
            for epoch, drawn in load_sets(stage.snapshots).items()
        },
        "suites": {
            name: panel.score_suite(load_suite(stage.suite(name)).tests, threshold)
            for name in METHODS
        },
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
