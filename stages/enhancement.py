"""Tables VII and VIII, and Figure 4: what aiming at neurons does."""

from fuzzgan.core.files import write_json
from fuzzgan.coverage.registry import CoverageSettings
from fuzzgan.coverage.tracker import FuzzSettings
from fuzzgan.oracle.oracle import Panel
from fuzzgan.paper.enhancement import EnhancementSettings, measure_enhancement
from fuzzgan.paper.growth import measure_growth
from fuzzgan.paper.inputs import ThePaperGenerator
from fuzzgan.paper.method import EveryError
from fuzzgan.searches.search import Unaimed
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Result
from fuzzgan.steps.judges import TheRadii
from fuzzgan.steps.machine import Computing
from fuzzgan.steps.searches import TheEdit
from stages.runner import run


def main(
    enhancement: EnhancementSettings,
    fuzz: FuzzSettings,
    coverage: CoverageSettings,
    data: Data,
    edit: TheEdit,
    paper: ThePaperGenerator,
    radii: TheRadii,
    compute: Computing,
    out: Result,
) -> None:
    searches = {"refereed": edit.search(), "paper": paper}
    oracles = {"refereed": Panel(edit.referee, radii.distinct), "paper": EveryError(edit.referee)}
    searches |= {f"{name}_unaimed": Unaimed(search) for name, search in searches.items()}
    oracles |= {f"{name}_unaimed": oracle for name, oracle in oracles.items()}
    measured = edit.target, searches, data.test
    gains = measure_enhancement(*measured, enhancement, compute)
    growth = measure_growth(*measured, oracles, coverage.threshold, fuzz, enhancement, compute)
    write_json(out, gains | growth)


if __name__ == "__main__":
    run(main)
