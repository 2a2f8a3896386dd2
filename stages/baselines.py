"""Tune and run each baseline on seeds from the validation split."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from tqdm import tqdm

from fuzzgan.core.files import write_json
from fuzzgan.coverage.registry import CoverageSettings
from fuzzgan.oracle.oracle import Panel
from fuzzgan.paper.comparison import SeedSettings, Unchanged, collect, share_of_faults, split_seeds
from fuzzgan.scoring.samples import SampleSettings, save_samples
from fuzzgan.searches.baselines.baseline import BaselineSettings, Kit
from fuzzgan.searches.baselines.registry import BASELINES
from fuzzgan.searches.search import Seeds
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Out, Result
from fuzzgan.steps.judges import TheRadii, TheReferee
from fuzzgan.steps.machine import Computing
from fuzzgan.steps.models import Target
from stages.runner import run


def main(
    baselines: BaselineSettings,
    seeds: SeedSettings,
    samples: SampleSettings,
    coverage: CoverageSettings,
    data: Data,
    target: Target,
    referee: TheReferee,
    radii: TheRadii,
    compute: Computing,
    folder: Annotated[Path, Out("samples/baselines")],
    out: Result,
) -> None:
    kit = Kit(target, referee.network, coverage.threshold, baselines)
    pools, real = split_seeds(len(data.validation), seeds), Seeds(data.validation)
    oracle, tuning = Panel(referee, radii.distinct), {}
    for name, kind in tqdm(BASELINES.items(), "baselines"):
        baseline, grid = kind(kit, real), baselines.strengths[name]
        with compute.stream(name).seeded():
            found = [share_of_faults(baseline.at(each), oracle, pools.tuning) for each in grid]
            best = grid[found.index(max(found))]
            drawn = collect(baseline.at(best), oracle, pools, samples.tests, seeds.max_passes)
        tuning[name] = {"strength": best, "grid": grid, "yields": found}
        save_samples(drawn, folder / f"{name}.safetensors")
    # Real images are measured on the test split, but nothing is retrained on that.
    with compute.seeded():
        drawn = collect(Unchanged(target, real), oracle, pools, samples.tests, max_passes=1)
        drawn = replace(drawn, candidates=data.test.draw(len(data.test)))
    save_samples(drawn, folder / "real.safetensors")
    write_json(out, tuning)


if __name__ == "__main__":
    run(main)
