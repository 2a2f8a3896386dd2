"""Train the edit of the default search."""

from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import write_json
from fuzzgan.coverage.ranges import measure_ranges
from fuzzgan.coverage.registry import CoverageSettings, make_criterion
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import save_network
from fuzzgan.searches.refereed.aim import Aim, rare_neurons
from fuzzgan.searches.refereed.settings import RefereedSettings
from fuzzgan.searches.refereed.training import train_refereed
from fuzzgan.steps.inputs import Data
from fuzzgan.steps.job import Lambda1, Lambda2, Out, Result
from fuzzgan.steps.judges import RefereeNetwork, TheRadii
from fuzzgan.steps.machine import Training
from fuzzgan.steps.models import Target
from fuzzgan.steps.warm_start import CleanGan
from fuzzgan.training.peers import train_peers


def train_edit(
    refereed: RefereedSettings,
    coverage: CoverageSettings,
    lambda1: Lambda1,
    lambda2: Lambda2,
    data: Data,
    target: Target,
    referee: RefereeNetwork,
    radii: TheRadii,
    gan: CleanGan,
    compute: Training,
    weights: Annotated[Path, Out("weights/refereed.safetensors")],
    ranges_out: Annotated[Path, Out("weights/ranges.safetensors")],
    out: Result,
) -> None:
    settings, real = refereed.overridden(lambda1, lambda2), data.train.pixels
    rare = rare_neurons(target, real, coverage.threshold, settings.rare)
    ranges = measure_ranges(target.stream(real[: coverage.range_images], signed=True))
    criterion = make_criterion(coverage.criterion, target.layer_sizes, coverage, ranges)
    aim = Aim(target.for_training(compute), settings, rare, criterion)
    peers = train_peers("stand-in", data, settings.stand_ins, compute) if settings.stand_ins else []
    editor, curves = train_refereed(data, aim, referee, gan, radii, compute, peers)
    save_network(editor, weights)
    ranges.save(ranges_out)
    result = {
        "settings": settings.model_dump(),
        "target_fingerprint": target.fingerprint(),
        "rare_neurons": rare,
        "networks": {"Editor": describe(editor)},
        "curves": curves,
    }
    write_json(out, result)
