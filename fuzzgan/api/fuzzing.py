"""Another suite from a finished run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from torch import nn

from fuzzgan.api.arguments import Place, Settings, entry_point
from fuzzgan.api.opening import opened
from fuzzgan.core.errors import FuzzGANError, warn
from fuzzgan.core.files import atomic_folder, require_vacant, require_writable
from fuzzgan.coverage.tracker import FuzzSettings
from fuzzgan.report.browser import FAULTS_PAGE, write_faults_page
from fuzzgan.scoring.samples import load_samples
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
    """`stopped` is the limit that ended the search: coverage, size, attempts or patience."""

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
        problems = fuzzer.save(scratch, search, found, load_samples(samples).candidates, health)
        write_faults_page(fuzzer.about["name"], load_suite(scratch), scratch)
    return Fuzzed(
        suite=out,
        browser=out / FAULTS_PAGE,
        tests=len(found.tests),
        confirmed=len(found.tests),
        attempts=found.attempts,
        stopped=found.stopped,
        criterion=fuzzer.coverage.criterion,
        coverage=found.coverage,
        problems=problems,
        device=str(fuzzer.compute.device),
    )


def _limits_for(count: int, fuzz: FuzzSettings) -> dict[str, Any]:
    if not 0 < count <= MAX_TESTS:
        raise FuzzGANError(f"The count should be from 1 to {MAX_TESTS:,}, not {count}.")
    limits = fuzz.of_size(count, max(MAX_ATTEMPTS_EACH * count, fuzz.max_attempts)).model_dump()
    limits["patience"] = fuzz.patience or fuzz.max_attempts
    return {f"fuzz.{key}": value for key, value in limits.items()}


@entry_point
def fuzz(
    run: Place,
    out: Place,
    *,
    count: int | None = None,
    model: nn.Module | str | None = None,
    referee: nn.Module | str | None = None,
    settings: Settings = None,
) -> Fuzzed:
    """Make another suite, of up to `count` tests, with what a run has trained.

    Give `model` and `referee` again if they were objects, or if their code has moved. The weights
    are always the run's own.
    """
    require_vacant(Path(out))
    require_writable(Path(out))
    job = opened(run, model, referee, settings, "fuzz", "coverage")
    limits = {} if count is None else replace(job, changes={}).call(_limits_for, count=count)
    job = replace(job, changes=limits | job.changes, step=Step("more", _more, "refereed"))
    made = job.call(_more, out=Path(out))
    if count and made.tests < count:
        warn([f"Found only {made.tests:,} of {count:,} tests in {made.attempts:,} attempts."])
    return made
