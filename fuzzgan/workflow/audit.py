"""Score a run's candidates and suite with the auditor, and measure coverage by every criterion."""

from dataclasses import asdict
from typing import Any

from fuzzgan.coverage.measure import make_criterion, measure
from fuzzgan.coverage.nlc import fits_in_memory
from fuzzgan.coverage.ranges import Ranges
from fuzzgan.coverage.settings import CRITERIA, CoverageSettings
from fuzzgan.data.images import Dataset
from fuzzgan.evaluation.quality import Panel
from fuzzgan.files import read_json, write_json
from fuzzgan.fuzzing.samples import load_samples
from fuzzgan.fuzzing.suite import load_suite
from fuzzgan.validity.settings import ValiditySettings
from fuzzgan.workflow.inputs import compute_for, load_data, load_target
from fuzzgan.workflow.judges import load_judge, load_radii, reference_points
from fuzzgan.workflow.stage import Stage


def assemble_panel(stage: Stage, data: Dataset) -> Panel:
    settings, compute = stage.settings("validity", ValiditySettings), compute_for(stage)
    referee, auditor = (load_judge(stage, name, compute) for name in ("referee", "auditor"))
    target, references = load_target(stage, compute), reference_points(stage, referee, data)
    return Panel(target, referee, auditor, references, load_radii(stage), settings.sample)


def auditors_health(stage: Stage) -> dict[str, Any]:
    """Its score, and whether that is too weak, as fuzzing found them."""
    checked = read_json(stage.suite("refereed") / "summary.json")["auditor"]
    return {"auditor": checked["score"], "problems": checked["problems"]}


def audit_step(stage: Stage) -> None:
    data, tests = load_data(stage), load_suite(stage.suite("refereed")).tests
    panel, result = assemble_panel(stage, data), auditors_health(stage)
    settings, sizes = stage.settings("coverage", CoverageSettings), panel.target.layer_sizes
    ranges, coverage = Ranges.load(stage.weights("ranges")), {}
    names = [name for name in CRITERIA if name != "nlc" or fits_in_memory(sizes)]
    real = data.validation[: len(tests)]
    for source, images in {"suite": tests, "real": real}.items():
        criteria = {str(name): make_criterion(name, sizes, settings, ranges) for name in names}
        measured = measure(panel.target, [images.pixels], criteria)
        coverage[source] = {name: asdict(covered) for name, covered in measured.items()}
    result |= {
        "candidates": panel.score_candidates(
            load_samples(stage.samples("ours", "refereed")).candidates
        ),
        "suite": panel.confusions(tests),
        "coverage": coverage,
        "real_images": len(real),
    }
    write_json(stage.result("audit"), result)
