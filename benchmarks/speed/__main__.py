"""Time FuzzGAN against its peers and against the bare cost of its networks. Prints markdown."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed import coverage, loop, photos, race, scale, startup, training
from benchmarks.speed.subjects import job_of, title_of
from benchmarks.speed.timing import apart
from fuzzgan.api.opening import is_by_conditions
from fuzzgan.core.errors import guarded
from fuzzgan.report.markdown import table

# Images for measuring coverage, as multiples of --faults: of MNIST, and of a run.
COVERAGE_SIZES = (10, 100), (0.5, 5)


def _race(options: Namespace) -> Iterator[str]:
    for run in options.runs:
        (rows, costs), peak = apart(partial(race.race, run, options.faults))
        yield f"### {options.faults:,} faults of {title_of(run)}"
        yield table(race.HEADER, rows)
        yield f"{costs} Peak memory: {peak}."


def _photos(options: Namespace) -> Iterator[str]:
    for run in options.photos:
        (rows, third), peak = apart(partial(photos.races, run, goal := options.faults // 10))
        yield f"### Breaking {goal:,} photos of {title_of(run)}"
        yield table(photos.HEADER, rows)
        yield f"{third} Peak memory: {peak}."


def _loop(options: Namespace) -> Iterator[str]:
    found = {title_of(run): apart(partial(loop.loop, run)) for run in options.runs}
    yield "### The fuzzing loop"
    yield table(["", *loop.HEADER, "Peak"], ([k, *row, peak] for k, (row, peak) in found.items()))


def _training(options: Namespace) -> Iterator[str]:
    found = {title_of(run): apart(partial(training.training, run)) for run in options.runs}
    yield "### Training steps"
    yield table(["", *training.HEADER], ([k, *r] for k, (rows, _) in found.items() for r in rows))
    yield f"Peak memory: {', '.join(f'{peak} for {k}' for k, (_, peak) in found.items())}."


def _coverage(options: Namespace) -> Iterator[str]:
    rows = []
    for run in options.runs:
        for images in (round(size * options.faults) for size in COVERAGE_SIZES[bool(run)]):
            row, _ = apart(partial(coverage.coverage, run, images))
            peaks = (apart(partial(coverage.once, run, images, n))[1] for n in ("ours", "theirs"))
            rows.append([title_of(run), *row, *peaks])
    yield "### Measuring coverage"
    yield table(["", *coverage.HEADER], rows)


def _scale(options: Namespace) -> Iterator[str]:
    rows, peak = apart(partial(scale.scale, tests := 10 * options.faults))
    yield "### Large suites"
    yield table(["", f"{tests:,} tests", f"{10 * tests:,} tests", "Growth"], rows)
    yield f"Peak memory: {peak}."


def _startup(_: Namespace) -> Iterator[str]:
    yield "### Starting the command"
    yield table(startup.HEADER, startup.startup())


PARTS: dict[str, Callable[[Namespace], Iterator[str]]] = {
    "race": _race,
    "photos": _photos,
    "loop": _loop,
    "training": _training,
    "coverage": _coverage,
    "scale": _scale,
    "startup": _startup,
}


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "runs", nargs="*", type=Path, help="runs to time beside the pipeline's MNIST"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--faults", type=int, default=1000, help="all other sizes follow it")
    options = parser.parse_args()
    options.photos = [run for run in options.runs if is_by_conditions(job_of(run))]
    options.runs = [None, *(run for run in options.runs if run not in options.photos)]
    for name in options.parts:
        for text in PARTS[name](options):
            print(text, end="\n\n", flush=True)


if __name__ == "__main__":
    guarded(main)
