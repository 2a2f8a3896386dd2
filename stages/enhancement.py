"""Tables VII and VIII, and Figure 4: what aiming at neurons does."""

from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.evaluation.enhancement import measure_enhancement
from fuzzgan.evaluation.growth import measure_growth
from fuzzgan.evaluation.settings import EnhancementSettings
from fuzzgan.files import write_json
from fuzzgan.fuzzing.methods import METHODS, unaimed
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.workflow.inputs import compute_for, load_data, load_target
from fuzzgan.workflow.judges import load_judge, load_radii
from fuzzgan.workflow.methods import load_method
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    settings, limits = (
        stage.settings("enhancement", EnhancementSettings),
        stage.settings("fuzz", FuzzSettings),
    )
    threshold = stage.settings("coverage", CoverageSettings).threshold
    real, compute = load_data(stage).test, compute_for(stage)
    target, referee = load_target(stage, compute), load_judge(stage, "referee", compute)
    methods = {name: load_method(stage, name, target, referee, compute) for name in METHODS}
    methods |= {f"{name}_unaimed": unaimed(method) for name, method in methods.items()}
    radius = load_radii(stage).distinct
    result = measure_enhancement(target, methods, real, settings, compute)
    result |= measure_growth(
        target, methods, real, referee, radius, threshold, limits, settings, compute
    )
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
