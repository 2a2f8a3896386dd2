"""Train the edit of the `refereed` method."""

from fuzzgan.coverage.measure import make_criterion
from fuzzgan.coverage.ranges import measure_ranges
from fuzzgan.coverage.settings import CoverageSettings
from fuzzgan.files import write_json
from fuzzgan.networks.summary import describe
from fuzzgan.networks.weights import save_network
from fuzzgan.target.adapter import fingerprint_of
from fuzzgan.training.aim import Aim, rare_neurons
from fuzzgan.training.refereed import train_refereed
from fuzzgan.training.settings import RefereedSettings
from fuzzgan.workflow.inputs import load_data, load_target
from fuzzgan.workflow.judges import load_judge_network, load_radii
from fuzzgan.workflow.resuming import resumable
from fuzzgan.workflow.stage import Stage
from fuzzgan.workflow.warm import WARM_START, load_warm_start


def train_refereed_step(stage: Stage) -> None:
    general, radius = stage.general, load_radii(stage).distinct
    settings = stage.settings("refereed", RefereedSettings).overridden(
        general.lambda1, general.lambda2
    )
    coverage = stage.settings("coverage", CoverageSettings)
    # A user's target is named by its fingerprint, which `resumable` reads.
    names = (*WARM_START, "referee") if stage.is_own else (*WARM_START, "referee", "target")
    weights = map(stage.weights, names)
    data, compute = load_data(stage), resumable(stage, settings, radius, coverage, *weights)
    exact = load_target(stage, compute)
    rare = rare_neurons(exact, data.train.pixels, coverage.threshold, settings.rare)
    ranges = measure_ranges(exact.stream(data.train.pixels[: coverage.range_images], signed=True))
    criterion = make_criterion(coverage.criterion, exact.layer_sizes, coverage, ranges)
    editor, curves = train_refereed(
        data,
        Aim(exact.for_training(compute), settings, rare, criterion),
        load_judge_network(stage, "referee", compute),
        None if stage.starts_from_real() else load_warm_start(stage, compute),
        radius,
        compute,
    )
    if not compute.writes:
        return
    save_network(editor, stage.weights("refereed"))
    ranges.save(stage.weights("ranges"))
    result = {
        "settings": settings.model_dump(),
        "target_fingerprint": fingerprint_of(exact),
        "rare_neurons": rare,
        "networks": {"Editor": describe(editor)},
        "curves": curves,
    }
    write_json(stage.result(stage.name), result)
