"""What fuzzing has left for the steps after it."""

from pathlib import Path
from typing import Annotated, Any

from fuzzgan.steps.job import File, Json, Load
from fuzzgan.suites.suite import Suite, load_suite


def _suite(folder: Annotated[Path, File("", under="suite")]) -> Suite:
    return load_suite(folder)


TheSuite = Annotated[Suite, Load(_suite)]
OurSamples = Annotated[Path, File("samples/ours/refereed.safetensors")]
Audited = Annotated[dict[str, Any], Json("results/audit.json")]
