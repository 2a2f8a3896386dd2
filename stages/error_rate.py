"""Table VI and the comparison: score each source's candidates, the snapshots and both suites."""

from tqdm import tqdm

from fuzzgan.core.files import write_json
from fuzzgan.coverage.registry import CoverageSettings
from fuzzgan.paper.inputs import AllSources, BothSuites, SnapshotsFile, Witnesses
from fuzzgan.scoring.samples import load_sets
from fuzzgan.steps.audit import TheScorer, auditors_health
from fuzzgan.steps.job import Result
from stages.runner import run


def main(
    coverage: CoverageSettings,
    scorer: TheScorer,
    sources: AllSources,
    suites: BothSuites,
    snapshots: SnapshotsFile,
    witnesses: Witnesses,
    out: Result,
) -> None:
    result = {
        "sources": {
            name: scorer.score_candidates(each.candidates)
            | scorer.score_tests(each.for_retraining + each.for_scoring, coverage.threshold)
            for name, each in tqdm(sources.items(), "error rate")
        },
        "carry_over": {
            name: scorer.carry_over(each.for_retraining + each.for_scoring, witnesses)
            for name, each in sources.items()
        },
        "epochs": {epoch: scorer.score_candidates(x) for epoch, x in load_sets(snapshots).items()},
        "suites": {
            name: scorer.score_tests(suite.tests, coverage.threshold)
            | scorer.confusions(suite.tests)
            for name, suite in suites.items()
        },
    }
    write_json(out, auditors_health(suites["refereed"]) | result)


if __name__ == "__main__":
    run(main)
