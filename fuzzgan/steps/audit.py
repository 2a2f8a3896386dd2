"""Score a run's candidates and suite with the auditor, and measure coverage by every criterion."""

from dataclasses import asdict
from typing import Annotated, Any

from fuzzgan.core.files import write_json
from fuzzgan.coverage.registry import CRITERIA, CoverageSettings, make_criterion, measure
from fuzzgan.oracle.distances import ValiditySettings
from fuzzgan.scoring.samples import load_samples
from fuzzgan.scoring.scorer import Scorer
from fuzzgan.steps.found import OurSamples, TheSuite
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Load, Result
from fuzzgan.steps.judges import References, TheAuditor, TheRadii, TheReferee
from fuzzgan.steps.models import Target
from fuzzgan.steps.searches import TheRanges
from fuzzgan.suites.suite import Suite


def _scorer(
    validity: ValiditySettings,
    target: Target,
    referee: TheReferee,
    auditor: TheAuditor,
    references: References,
    radii: TheRadii,
) -> Scorer:
    return Scorer(target, referee, auditor, references, radii, validity.sample)


def auditors_health(suite: Suite) -> dict[str, Any]:
    """Its score, and whether that is too weak, as fuzzing found them."""
    checked = suite.summary["auditor"]
    return {"auditor": checked["score"], "problems": checked["problems"]}


TheScorer = Annotated[Scorer, Load(_scorer)]


def audit(
    coverage: CoverageSettings,
    scorer: TheScorer,
    suite: TheSuite,
    samples: OurSamples,
    ranges: TheRanges,
    data: Data,
    out: Result,
) -> None:
    sizes, real, covered = scorer.target.layer_sizes, data.validation[: len(suite.tests)], {}
    names = [name for name, kind in CRITERIA.items() if kind.fits(sizes)]
    for source, images in {"suite": suite.tests, "real": real}.items():
        criteria = {name: make_criterion(name, sizes, coverage, ranges) for name in names}
        measured = measure(scorer.target, [images.pixels], criteria)
        covered[source] = {name: asdict(each) for name, each in measured.items()}
    result = {
        "candidates": scorer.score_candidates(load_samples(samples).candidates),
        "suite": scorer.confusions(suite.tests),
        "coverage": covered,
        "real_images": len(real),
    }
    write_json(out, auditors_health(suite) | result)
