"""Another suite from a finished run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.errors import FuzzGANError, warn
from fuzzgan.files import atomic_folder, read_json
from fuzzgan.fuzzing.samples import load_samples
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.settings import changed, validate
from fuzzgan.web.faults import FAULTS_PAGE, write_faults_page
from fuzzgan.workflow.fuzz import Fuzzer
from fuzzgan.workflow.stage import Stage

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


def fuzz_more(stage: Stage, out: Path, count: int | None, changes: dict[str, Any]) -> Fuzzed:
    limits = stage.settings("fuzz", FuzzSettings)
    if count is not None:
        if not 0 < count <= MAX_TESTS:
            raise FuzzGANError(f"The count should be from 1 to {MAX_TESTS:,}, not {count}.")
        patient = limits.model_copy(update={"patience": limits.patience or limits.max_attempts})
        limits = patient.of_size(count, max(MAX_ATTEMPTS_EACH * count, limits.max_attempts))
    usual = {
        "fuzz": limits.model_dump(),
        "coverage": stage.settings("coverage", CoverageSettings).model_dump(),
    }
    chosen = changed(usual, changes)
    coverage = validate(CoverageSettings, chosen["coverage"], "coverage")
    wanted = validate(FuzzSettings, chosen["fuzz"], "fuzz")
    fuzzer = Fuzzer(stage.at("more", "refereed"), coverage)
    with fuzzer.compute.seeded():
        found = fuzzer.find(wanted)
    audit = read_json(stage.result("audit"))
    auditor = {"score": audit["auditor"], "problems": audit["problems"]}
    problems = fuzzer.problems(load_samples(stage.samples("ours", "refereed")).candidates, auditor)
    with atomic_folder(out) as scratch:
        fuzzer.save(scratch, found, problems, auditor)
        write_faults_page(stage.about_target()["name"], load_suite(scratch), scratch)
    if count and len(found.tests) < count:
        warn(
            [f"Found only {len(found.tests):,} of {count:,} tests in {found.attempts:,} attempts."]
        )
    return Fuzzed(
        suite=out,
        browser=out / FAULTS_PAGE,
        tests=len(found.tests),
        confirmed=len(found.tests),
        attempts=found.attempts,
        stopped=found.stopped,
        criterion=coverage.criterion,
        coverage=found.coverage,
        problems=problems,
        device=str(fuzzer.compute.device),
    )
