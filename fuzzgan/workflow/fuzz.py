"""Run Algorithm 1 to make a suite, and draw unfiltered candidates for the measures."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from fuzzgan.coverage.measure import make_criterion
from fuzzgan.coverage.ranges import Ranges
from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.data.images import Images
from fuzzgan.data.own_store import image_names
from fuzzgan.errors import warn
from fuzzgan.evaluation.settings import SampleSettings
from fuzzgan.files import read_json, require_vacant
from fuzzgan.fuzzing.loop import Findings, fuzz
from fuzzgan.fuzzing.samples import Samples, halve, save_samples
from fuzzgan.fuzzing.saving import save_suite
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.fuzzing.tracker import Tracker
from fuzzgan.target.adapter import unwrapped
from fuzzgan.validity.health import collapse_problems, judge_problems, score_judge
from fuzzgan.validity.judge import Judge
from fuzzgan.validity.settings import ValiditySettings
from fuzzgan.workflow.inputs import compute_for, load_data, load_target
from fuzzgan.workflow.judges import load_judge, load_radii
from fuzzgan.workflow.methods import load_method
from fuzzgan.workflow.stage import Stage


class Fuzzer:
    """The trained method that `stage.variant` names, for one suite. Seeds come from `split`."""

    def __init__(self, stage: Stage, coverage: CoverageSettings, split: str = "validation") -> None:
        self.stage, self.coverage, self.split = stage, coverage, split
        self.data, self.compute = load_data(stage), compute_for(stage)
        self.target = load_target(stage, self.compute)
        self.referee = load_judge(stage, "referee", self.compute)
        self.radius = load_radii(stage).distinct
        self.ranges = Ranges.load(stage.weights("ranges"))
        sizes = self.target.layer_sizes
        self.criterion = make_criterion(coverage.criterion, sizes, coverage, self.ranges)
        self.method = load_method(
            stage, stage.variant, self.target, self.referee, self.compute, self.criterion, split
        )

    @cached_property
    def auditor(self) -> Judge | None:
        """The paper's method keeps every error."""
        return load_judge(self.stage, "auditor", self.compute) if self.method.refereed else None

    def check_auditor(self) -> dict[str, Any]:
        """Its score on real images, and whether that is too weak."""
        if self.auditor is None:
            return {"score": None, "problems": []}
        with self.compute.stream("auditor").seeded():
            score = score_judge(self.auditor, self.data.validation)
        validity = self.stage.settings("validity", ValiditySettings)
        accuracy = self.stage.about_target()["validation_accuracy"]
        return {
            "score": asdict(score),
            "problems": judge_problems("auditor", score, accuracy, validity),
        }

    def find(self, limits: FuzzSettings) -> Findings:
        tracker = Tracker(self.criterion, limits, self.coverage.keep == "gains")
        return fuzz(self.method, self.referee, self.radius, tracker, self.auditor)

    def problems(self, candidates: Images, auditor: dict[str, Any]) -> list[str]:
        validity = self.stage.settings("validity", ValiditySettings)
        seeds = self.method.seeds
        real = seeds.images[seeds.rows[: validity.sample]] if seeds else self.data.validation
        ours, theirs = (
            self.referee.points(x.pixels[: validity.sample]) for x in (candidates, real)
        )
        collapse = collapse_problems(self.stage.variant, ours, theirs, self.radius, validity)
        return warn(
            read_json(self.stage.result("calibrate"))["problems"] + auditor["problems"] + collapse
        )

    def save(
        self, folder: Path, findings: Findings, problems: list[str], auditor: dict[str, Any]
    ) -> None:
        stage, seeds = self.stage, self.method.seeds
        model = stage.about_target()["models"]["target"] if stage.is_own else {}
        described = getattr(unwrapped(self.target.network), "pretrained_cfg", {})
        about = {
            "method": stage.variant,
            "start": "real" if seeds else "generated",
            "usable_seeds": len(seeds.rows) if seeds else None,
            "seed": stage.general.seed,
            "criterion": self.coverage.criterion,
            "keep": self.coverage.keep,
            "threshold": self.coverage.threshold,
            **{
                key: model.get(key) for key in ("preprocessing", "framing", "output", "weights_key")
            },
            "timm_architecture": described.get("architecture"),
            "auditor": auditor,
            "problems": problems,
        }
        manifest = read_json(stage.manifest)
        names = image_names(stage.data_folder, manifest, self.split) if seeds else None
        save_suite(folder, findings, self.target, self.data.classes, about, names, self.ranges)


def fuzz_step(stage: Stage) -> None:
    require_vacant(stage.suite(stage.variant))
    sizes = stage.settings("samples", SampleSettings)
    fuzzer = Fuzzer(stage, stage.settings("coverage", CoverageSettings))
    with fuzzer.compute.seeded():
        candidates = fuzzer.method.candidates(fuzzer.method.random_neurons(sizes.candidates))
        findings = fuzzer.find(stage.settings("fuzz", FuzzSettings))
        # Filtered by the referee alone, as the baselines' are, so the auditor can score them.
        samples = Samples(candidates, *halve(findings.tests + findings.doubted, sizes.tests))
    save_samples(samples, stage.samples("ours", stage.variant))
    auditor = fuzzer.check_auditor()
    fuzzer.save(stage.suite(stage.variant), findings, fuzzer.problems(candidates, auditor), auditor)
