"""Make one method's suite."""

from pathlib import Path
from typing import Annotated

from fuzzgan.core.files import require_vacant
from fuzzgan.coverage.tracker import FuzzSettings
from fuzzgan.paper.inputs import ThePaperGenerator
from fuzzgan.paper.method import EveryError
from fuzzgan.scoring.samples import SampleSettings, save_samples
from fuzzgan.steps.conditions_search import break_photos
from fuzzgan.steps.fuzz import SamplesOut, TheFuzzer, make_suite
from fuzzgan.steps.job import Out
from stages.runner import run


def paper_suite(
    fuzz: FuzzSettings,
    samples: SampleSettings,
    fuzzer: TheFuzzer,
    search: ThePaperGenerator,
    suite: Annotated[Path, Out("suite-paper")],
    samples_out: SamplesOut,
) -> None:
    require_vacant(suite)
    found, drawn = fuzzer.run(search, EveryError(fuzzer.referee), fuzz, samples)
    save_samples(drawn, samples_out)
    fuzzer.save(suite, search, found, drawn.candidates, {"score": None, "problems": []})


if __name__ == "__main__":
    run(make_suite, conditions=break_photos, paper=paper_suite)
