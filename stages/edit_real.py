"""Run the `refereed` edit on real seeds in place of generated images, to show what the GAN adds."""

from pathlib import Path
from typing import Annotated

from fuzzgan.oracle.oracle import Panel
from fuzzgan.paper.comparison import SeedSettings, collect, split_seeds
from fuzzgan.scoring.samples import SampleSettings, save_samples
from fuzzgan.searches.search import Seeds, Unaimed
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Out
from fuzzgan.steps.judges import TheRadii
from fuzzgan.steps.machine import Computing
from fuzzgan.steps.searches import TheEdit
from stages.runner import run


def main(
    seeds: SeedSettings,
    samples: SampleSettings,
    data: Data,
    edit: TheEdit,
    radii: TheRadii,
    compute: Computing,
    out: Annotated[Path, Out("samples/ours/edit_real.safetensors")],
) -> None:
    search, oracle = Unaimed(edit.of(Seeds(data.validation))), Panel(edit.referee, radii.distinct)
    pools = split_seeds(len(data.validation), seeds)
    with compute.seeded():
        save_samples(collect(search, oracle, pools, samples.tests, seeds.max_passes), out)


if __name__ == "__main__":
    run(main)
