"""Tune and run each baseline on seeds from the validation split."""

from dataclasses import replace

from tqdm import tqdm

from fuzzgan.baselines.catalogue import at_strength, catalogue, yields
from fuzzgan.baselines.seeds import Bench, split_seeds
from fuzzgan.baselines.settings import BaselineSettings, SeedSettings
from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.evaluation.settings import SampleSettings
from fuzzgan.files import write_json
from fuzzgan.fuzzing.samples import save_samples
from fuzzgan.workflow.inputs import compute_for, load_data, load_target
from fuzzgan.workflow.judges import load_judge, load_radii
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    settings, seeding = (
        stage.settings("baselines", BaselineSettings),
        stage.settings("seeds", SeedSettings),
    )
    tests = stage.settings("samples", SampleSettings).tests
    threshold = stage.settings("coverage", CoverageSettings).threshold
    data, compute = load_data(stage), compute_for(stage)
    referee = load_judge(stage, "referee", compute)
    bench = Bench(load_target(stage, compute), referee, load_radii(stage).distinct)
    seeds, tuning = split_seeds(data.validation, seeding), {}
    for name, baseline in tqdm(catalogue(bench, threshold, settings).items(), "baselines"):
        with compute.stream(name).seeded():
            grid = getattr(settings.strengths, name)
            found = yields(bench, baseline, grid, seeds.tuning)
            best = grid[found.index(max(found))]
            samples = bench.samples(at_strength(baseline, best), seeds, tests, seeding.max_passes)
        tuning[name] = {"strength": best, "grid": grid, "yields": found}
        save_samples(samples, stage.samples("baselines", name))
    # Real images are measured on the test split, but nothing is retrained on that.
    with compute.seeded():
        unchanged = bench.samples(lambda images, _: images, seeds, tests, max_passes=1)
        real = replace(unchanged, candidates=data.test.draw(len(data.test)))
    save_samples(real, stage.samples("baselines", "real"))
    write_json(stage.result(stage.name), tuning)


if __name__ == "__main__":
    run(main)
