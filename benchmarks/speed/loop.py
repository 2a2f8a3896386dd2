"""The fuzzing loop, against Algorithm 1 as written and against the passes that it needs."""

from collections.abc import Callable
from pathlib import Path

import torch

from benchmarks.speed.subjects import fuzzer_of, stage_of, steering
from benchmarks.speed.timing import medians, seconds_of, times
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.fuzzing.loop import fuzz
from fuzzgan.fuzzing.settings import FuzzSettings
from fuzzgan.fuzzing.tracker import Tracker
from fuzzgan.training.drafts import draw_clean
from fuzzgan.workflow.fuzz import Fuzzer
from fuzzgan.workflow.methods import load_edit
from fuzzgan.workflow.warm import load_warm_start

HEADER = ("Each attempt", "Faster than one at a time", "Against its bare passes")
TURN_SECONDS = 2


def _bare_passes(fuzzer: Fuzzer, size: int, error_share: float) -> Callable[[], None]:
    """One batch through each network, with no neuron watched and nothing filtered or kept."""
    stage, target, referee = fuzzer.stage, fuzzer.target.network, fuzzer.referee.network
    editor, aim = load_edit(stage, fuzzer.target, fuzzer.compute)
    generator = None if fuzzer.method.seeds else load_warm_start(stage, fuzzer.compute)[0]
    real, classes = fuzzer.data.train[:size].on(fuzzer.target.device)
    compute = steering(fuzzer)

    def objective(images: torch.Tensor) -> torch.Tensor:
        with compute.autocast():
            return torch.nn.functional.cross_entropy(target(images), classes, reduction="none")

    @torch.no_grad()
    def passes() -> None:
        clean = draw_clean(generator, referee, classes, aim.settings) if generator else real
        target(edited := editor(clean, classes, classes, objective))
        referee(edited[: round(error_share * size)])

    return passes


def loop(run: Path | None) -> list[str]:
    fuzzer = fuzzer_of(stage := stage_of(run))
    method, limits = fuzzer.method, stage.settings("fuzz", FuzzSettings)
    size = limits.batch_size

    def attempt(count: int, batch_size: int) -> None:
        settings = limits.of_size(count, count).model_copy(update={"batch_size": batch_size})
        criterion = NeuronCoverage(fuzzer.target.layer_sizes, fuzzer.coverage.threshold)
        fuzz(method, fuzzer.referee, fuzzer.radius, Tracker(criterion, settings), progress=False)

    with fuzzer.compute.seeded():
        sample = method.candidates(method.random_neurons(size))
        errors = (fuzzer.target.predict(sample.pixels) != sample.labels).double().mean().item()
        bare = _bare_passes(fuzzer, size, errors)
        batches = max(2, round(TURN_SECONDS / seconds_of(bare)))
        count, singly = batches * size, batches * size // 8
        taken = medians(
            {
                "ours": lambda: attempt(count, size),
                "singly": lambda: attempt(singly, 1),
                "bare": lambda: [bare() for _ in range(batches)],
            }
        )
    each = taken["ours"] / count
    return [
        f"{1000 * each:.3g} ms",
        times(taken["singly"] / singly / each),
        times(taken["ours"] / taken["bare"]),
    ]
