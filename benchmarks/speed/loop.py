"""The fuzzing loop, against Algorithm 1 as written and against the passes that it needs."""

from collections.abc import Callable
from pathlib import Path

import torch

from benchmarks.speed.subjects import job_of, steering
from benchmarks.speed.timing import medians, seconds_of, times
from fuzzgan.core.compute import Compute
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.tracker import FuzzSettings, Tracker
from fuzzgan.find import find
from fuzzgan.oracle.oracle import Panel
from fuzzgan.searches.refereed.search import draw_clean
from fuzzgan.steps.fuzz import TheFuzzer
from fuzzgan.steps.searches import TheEdit, TrainedEdit

HEADER = ("Each attempt", "Faster than one at a time", "Against its bare passes")
TURN_SECONDS = 2


def _bare_passes(
    edit: TrainedEdit, compute: Compute, size: int, error_share: float
) -> Callable[[], None]:
    """One batch through each network, with no neuron watched and nothing filtered or kept."""
    target, referee, generator = edit.target.network, edit.referee.network, edit.generator
    editor, aim = edit.editor, edit.aim(None)
    real, classes = edit.data.train[:size].on(edit.target.device)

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
    return job_of(run).call(_loop)


def _loop(fuzz: FuzzSettings, fuzzer: TheFuzzer, edit: TheEdit) -> list[str]:
    search, size = edit.search(fuzzer.criterion), fuzz.batch_size
    oracle = Panel(fuzzer.referee, fuzzer.radii.distinct)

    def attempt(count: int, batch_size: int) -> None:
        settings = fuzz.of_size(count, count).model_copy(update={"batch_size": batch_size})
        criterion = NeuronCoverage(fuzzer.target.layer_sizes, fuzzer.coverage.threshold)
        find(search, oracle, Tracker(criterion, settings), progress=False)

    with fuzzer.compute.seeded():
        sample = search.candidates(size)
        errors = (fuzzer.target.predict(sample.pixels) != sample.labels).double().mean().item()
        bare = _bare_passes(edit, steering(edit.target, fuzzer.compute), size, errors)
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
