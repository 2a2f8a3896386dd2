"""Run the `refereed` edit on real seeds in place of generated images, to show what the GAN adds."""

import torch
from torch import Tensor

from fuzzgan.baselines.seeds import Bench, split_seeds
from fuzzgan.baselines.settings import SeedSettings
from fuzzgan.evaluation.settings import SampleSettings
from fuzzgan.fuzzing.samples import save_samples
from fuzzgan.workflow.inputs import compute_for, load_data, load_target
from fuzzgan.workflow.judges import load_judge, load_radii
from fuzzgan.workflow.methods import load_edit
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    seeding, tests = (
        stage.settings("seeds", SeedSettings),
        stage.settings("samples", SampleSettings).tests,
    )
    compute = compute_for(stage)
    target = load_target(stage, compute)
    bench = Bench(target, load_judge(stage, "referee", compute), load_radii(stage).distinct)
    editor, aim = load_edit(stage, target, compute)

    def edit(images: Tensor, labels: Tensor) -> Tensor:
        return aim.edit(editor, images, labels, torch.randint_like(labels, target.neurons), None)

    seeds = split_seeds(load_data(stage).validation, seeding)
    with compute.seeded():
        samples = bench.samples(edit, seeds, tests, seeding.max_passes)
    save_samples(samples, stage.samples("ours", stage.name))


if __name__ == "__main__":
    run(main)
