"""Run Algorithm 1 to make a suite, and draw unfiltered candidates for the measures."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from fuzzgan.core.errors import warn
from fuzzgan.core.files import require_vacant
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.coverage.registry import CoverageSettings, make_criterion
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.data.images import Images
from fuzzgan.find import find
from fuzzgan.oracle.distances import ValiditySettings
from fuzzgan.oracle.health import collapse_problems, judge_problems, score_judge
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.oracle import Oracle, Panel
from fuzzgan.scoring.samples import Samples, SampleSettings, halve, save_samples
from fuzzgan.searches.search import Search
from fuzzgan.steps.found import origins
from fuzzgan.steps.inputs import About, Data
from fuzzgan.steps.job import Load, Out, Seed
from fuzzgan.steps.judges import Calibration, TheAuditor, TheRadii, TheReferee
from fuzzgan.steps.machine import Computing
from fuzzgan.steps.models import Target
from fuzzgan.steps.searches import TheEdit, TheRanges
from fuzzgan.suites.saving import Findings, save_suite


@dataclass(frozen=True)
class Fuzzer:
    """Runs one search under the run's coverage settings, and saves the suite with its origins."""

    coverage: CoverageSettings
    validity: ValiditySettings
    seed: Seed
    about: About
    calibration: Calibration
    data: Data
    target: Target
    referee: TheReferee
    radii: TheRadii
    ranges: TheRanges
    compute: Computing

    @cached_property
    def criterion(self) -> Criterion:
        sizes = self.target.layer_sizes
        return make_criterion(self.coverage.criterion, sizes, self.coverage, self.ranges)

    def panel(self, auditor: Judge) -> Oracle:
        return Panel(self.referee, self.radii.distinct, auditor)

    def find(self, search: Search, oracle: Oracle, limits: FuzzSettings) -> Findings:
        return find(search, oracle, Tracker(self.criterion, limits, self.coverage.keep == "gains"))

    def save(
        self, folder: Path, search: Search, found: Findings, drawn: Images, auditor: dict[str, Any]
    ) -> None:
        """`drawn` are unfiltered candidates, and `auditor` is its health."""
        seeds, sample = search.seeds, self.validity.sample
        real = seeds.images[seeds.rows[:sample]] if seeds else self.data.validation
        ours, theirs = (self.referee.points(each.pixels[:sample]) for each in (drawn, real))
        collapse = collapse_problems(search.name, ours, theirs, self.radii.distinct, self.validity)
        problems = warn(self.calibration["problems"] + auditor["problems"] + collapse)
        about = {
            "method": search.name,
            "start": "real" if seeds else "generated",
            "usable_seeds": len(seeds.rows) if seeds else None,
            **origins(self.seed, self.coverage, self.about, self.target),
            "auditor": auditor,
            "problems": problems,
        }
        names = seeds.names if seeds else None
        save_suite(folder, found, self.target, self.data.classes, about, names, self.ranges)

    def run(
        self, search: Search, oracle: Oracle, limits: FuzzSettings, sizes: SampleSettings
    ) -> tuple[Findings, Samples]:
        with self.compute.seeded():
            candidates, found = (
                search.candidates(sizes.candidates),
                self.find(search, oracle, limits),
            )
            # Only screened, as the baselines' are, so that the auditor can score them.
            return found, Samples(candidates, *halve(found.tests + found.doubted, sizes.tests))


TheFuzzer = Annotated[Fuzzer, Load(Fuzzer, fresh=True)]
SamplesOut = Annotated[Path, Out("samples/ours/{variant}.safetensors")]


def make_suite(
    fuzz: FuzzSettings,
    samples: SampleSettings,
    fuzzer: TheFuzzer,
    edit: TheEdit,
    auditor: TheAuditor,
    suite: Annotated[Path, Out("", under="suite")],
    samples_out: SamplesOut,
) -> None:
    require_vacant(suite)
    search = edit.search(fuzzer.criterion)
    found, drawn = fuzzer.run(search, fuzzer.panel(auditor), fuzz, samples)
    save_samples(drawn, samples_out)
    with fuzzer.compute.stream("auditor").seeded():
        score = score_judge(auditor, fuzzer.data.validation)
    weak = judge_problems("auditor", score, fuzzer.about["validation_accuracy"], fuzzer.validity)
    fuzzer.save(suite, search, found, drawn.candidates, {"score": asdict(score), "problems": weak})
