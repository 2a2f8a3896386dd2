"""What a search leaves for the steps after it."""

from pathlib import Path
from typing import Annotated, Any

from fuzzgan.classifiers.published import published
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.files import read_json
from fuzzgan.coverage.registry import CoverageSettings
from fuzzgan.steps.inputs import supplied
from fuzzgan.steps.job import File, Json, Load
from fuzzgan.suites.suite import Suite, is_suite, load_suite


def origins(
    seed: int, coverage: CoverageSettings, about: dict[str, Any], target: WhiteBox
) -> dict[str, Any]:
    """What every suite's summary says of how it was made, and of how its model was run."""
    model = supplied(about, "target")
    inner = getattr(target.network, "model", target.network)
    described = getattr(inner, "pretrained_cfg", {})
    return {
        "seed": seed,
        **coverage.model_dump(include={"criterion", "keep", "threshold"}),
        **{key: model.get(key) for key in ("preprocessing", "framing", "output", "weights_key")},
        "timm_architecture": published(inner).architecture or described.get("architecture"),
    }


def _suite(folder: Annotated[Path, File("", under="suite")]) -> Suite:
    return load_suite(folder)


TheSuite = Annotated[Suite, Load(_suite)]
OurSamples = Annotated[Path, File("samples/ours/refereed.safetensors")]
Audited = Annotated[dict[str, Any], Json("results/audit.json")]


def is_unfinished(suite: Path) -> bool:
    return is_suite(suite) and read_json(suite / "summary.json").get("stopped") == "interrupted"
