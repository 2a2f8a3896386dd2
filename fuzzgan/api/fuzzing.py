"""Another suite from a finished run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fuzzgan.api.arguments import Conditions, Place, Settings, entry_point, only, with_minutes
from fuzzgan.api.opening import is_by_conditions, of_one_model, opened
from fuzzgan.classifiers.loading import ModelObject
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError, warn
from fuzzgan.core.files import atomic_folder, read_json, require_vacant, require_writable
from fuzzgan.coverage.tracker import FuzzSettings
from fuzzgan.report.browser import FAULTS_PAGE, write_faults_page
from fuzzgan.scoring.samples import load_samples
from fuzzgan.steps.conditions_search import TheBreaker
from fuzzgan.steps.found import Audited, OurSamples
from fuzzgan.steps.fuzz import TheFuzzer
from fuzzgan.steps.job import Step
from fuzzgan.steps.judges import TheAuditor
from fuzzgan.steps.searches import TheEdit
from fuzzgan.suites.suite import load_suite

MAX_TESTS = 1_000_000
# Attempts for each test wanted. `fuzz.patience` ends a hopeless search sooner.
MAX_ATTEMPTS_EACH = 20


@dataclass(frozen=True)
class Fuzzed:
    """`stopped` is the limit that ended the search: coverage, size, attempts, patience, minutes."""

    suite: Path
    browser: Path
    tests: int
    confirmed: int
    attempts: int
    stopped: str
    criterion: str
    coverage: float
    problems: list[str]
    device: str


def _fuzzed(out: Path, compute: Compute) -> Fuzzed:
    summary = read_json(out / "summary.json")
    return Fuzzed(
        suite=out,
        browser=out / FAULTS_PAGE,
        confirmed=summary["tests"] * (summary.get("oracle") != "none"),
        attempts=summary["candidates"],
        device=str(compute.device),
        **{key: summary[key] for key in ("tests", "stopped", "criterion", "coverage", "problems")},
    )


def _more_by_conditions(out: Path, breaker: TheBreaker) -> Fuzzed:
    haul = breaker.run(*breaker.search())
    with atomic_folder(out) as scratch:
        breaker.save(scratch, haul)
        originals = list(breaker.pool.images.pixels[haul.found.starts])
        write_faults_page(breaker.about["name"], load_suite(scratch), scratch, originals)
    if haul.found.stopped == "interrupted":
        warn([f"What was found so far is in {out}."])
    haul.raise_if_cut_short()
    return _fuzzed(out, breaker.machine)


def _more(
    out: Path,
    fuzz: FuzzSettings,
    fuzzer: TheFuzzer,
    edit: TheEdit,
    auditor: TheAuditor,
    audit: Audited,
    samples: OurSamples,
) -> Fuzzed:
    search = edit.search(fuzzer.criterion)
    with fuzzer.compute.seeded():
        found = fuzzer.find(search, fuzzer.panel(auditor), fuzz)
    health = {"score": audit["auditor"], "problems": audit["problems"]}
    with atomic_folder(out) as scratch:
        fuzzer.save(scratch, search, found, load_samples(samples).candidates, health)
        write_faults_page(fuzzer.about["name"], load_suite(scratch), scratch)
    return _fuzzed(out, fuzzer.compute)


def _limits_for(count: int, fuzz: FuzzSettings) -> dict[str, Any]:
    limits = fuzz.of_size(count, max(MAX_ATTEMPTS_EACH * count, fuzz.max_attempts)).model_dump()
    limits["patience"] = fuzz.patience or fuzz.max_attempts
    return {f"fuzz.{key}": value for key, value in limits.items()}


@entry_point
def fuzz(
    run: Place,
    out: Place,
    *,
    count: int | None = None,
    conditions: Conditions = (),
    minutes: float | None = None,
    model: ModelObject | str | None = None,
    referee: ModelObject | str | None = None,
    settings: Settings = None,
) -> Fuzzed:
    """Make another suite, of up to `count` tests, with what a run has trained.

    Give `model` and `referee` again if they were objects, or if their code has moved. The weights
    are always the run's own. `conditions` and `minutes` are for a run that searched by conditions.
    """
    require_vacant(Path(out))
    require_writable(Path(out))
    if count is not None and not 0 < count <= MAX_TESTS:
        raise FuzzGANError(f"The count should be from 1 to {MAX_TESTS:,}, not {count}.")
    settings = with_minutes(settings, minutes)
    job = opened(
        run, model, referee, settings, "fuzz", "coverage", "conditions", conditions=conditions
    )
    if is_by_conditions(of_one_model(job)):
        usual = {"conditions.sample_per_photo": 0} | ({"fuzz.max_tests": count} if count else {})
        made = replace(job, changes=usual | job.changes).call(_more_by_conditions, out=Path(out))
    else:
        only(job.changes, "fuzz", "coverage")
        limits = {} if count is None else replace(job, changes={}).call(_limits_for, count=count)
        job = replace(job, changes=limits | job.changes, step=Step("more", _more, "refereed"))
        made = job.call(_more, out=Path(out))
    if count and made.tests < count:
        warn([f"Found only {made.tests:,} of {count:,} tests in {made.attempts:,} attempts."])
    return made
