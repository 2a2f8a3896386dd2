"""What most steps start from: the data, and what is known of the target."""

from typing import Annotated, Any

from fuzzgan.data.datasets import SplitSettings, open_dataset
from fuzzgan.data.images import Dataset
from fuzzgan.steps.job import DataFolder, Json, Load, Setting

# What `inspect` found. It is empty for MNIST and LSUN.
Inspected = Annotated[dict[str, Any], Json("results/inspect.json", "own")]


def _data(
    folder: DataFolder,
    manifest: Annotated[dict[str, Any], Json("data.json")],
    split: Annotated[SplitSettings | None, Setting("split", SplitSettings, "built-in")],
) -> Dataset:
    return open_dataset(folder, manifest, split)


def _about(
    inspected: Inspected,
    trained: Annotated[dict[str, Any], Json("results/train_target.json", "built-in")],
) -> dict[str, Any]:
    return inspected | trained


def starts_from_real(inspected: dict[str, Any]) -> bool:
    return inspected.get("start") == "real"


def supplied(inspected: dict[str, Any], role: str) -> dict[str, Any]:
    """What is known of the user's own "target" or "referee". It is empty if there is none."""
    return dict(inspected.get("models", {}).get(role, {}))


Data = Annotated[Dataset, Load(_data)]
About = Annotated[dict[str, Any], Load(_about)]
