"""Write one subject's report: its page, figures, metrics and plot."""

from fuzzgan.files import read_json
from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.fuzzing.samples import load_sets, load_sources
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.params import check_params
from fuzzgan.report.pages import write_findings, write_report
from fuzzgan.report.published import PUBLISHED
from fuzzgan.report.results import Results
from fuzzgan.settings import read_params
from fuzzgan.workflow.stage import Stage
from stages.runner import FINDINGS, GROUPS, PARAMS, run


def main(stage: Stage) -> None:
    results = Results(
        name=stage.folder.name,
        budget=stage.budget,
        seed=stage.general.seed,
        settings=check_params(read_params(PARAMS))[stage.subject],
        published=PUBLISHED[stage.subject],
        stages={path.stem: read_json(path) for path in (stage.folder / "results").glob("*.json")}
        | {"prepare": read_json(stage.manifest)},
        suites={method: load_suite(stage.suite(method)) for method in METHODS},
        samples=load_sources(stage.samples_folder, *GROUPS),
        snapshots={int(epoch): drawn for epoch, drawn in load_sets(stage.snapshots).items()},
    )
    write_report(results, stage.report)
    write_findings(results, FINDINGS / f"{results.name}.md")


if __name__ == "__main__":
    run(main)
