"""What the paper's stages read, beside what every run has."""

from pathlib import Path
from typing import Annotated, Any

from fuzzgan.networks.peers import Peer
from fuzzgan.networks.weights import load_network
from fuzzgan.paper.method import PaperGenerator
from fuzzgan.scoring.samples import Samples, load_samples
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.search import Search
from fuzzgan.steps.found import TheSuite
from fuzzgan.steps.job import File, Json, Load
from fuzzgan.steps.machine import Machine
from fuzzgan.steps.models import Target
from fuzzgan.steps.searches import require_same_target
from fuzzgan.suites.suite import Suite, load_suite

# Sources of tests, split by whether the lambdas affect them.
GROUPS = ("ours", "baselines")


def _generator(
    trained: Annotated[dict[str, Any], Json("results/train_paper.json")],
    weights: Annotated[Path, File("weights/paper.safetensors")],
    target: Target,
    machine: Machine,
) -> Search:
    require_same_target(trained, weights, target)
    return PaperGenerator(target, load_network(Generator, weights, machine))


def _suites(ours: TheSuite, paper: Annotated[Path, File("suite-paper")]) -> dict[str, Suite]:
    return {"refereed": ours, "paper": load_suite(paper)}


def load_sources(*groups: Path) -> dict[str, Samples]:
    """Every source's samples in these folders, by the source's name."""
    paths = (path for group in groups for path in sorted(group.glob("*.safetensors")))
    return {path.stem: load_samples(path) for path in paths}


def _sources(folder: Annotated[Path, File("samples")]) -> dict[str, Samples]:
    return load_sources(*(folder / group for group in GROUPS))


def _group(folder: Annotated[Path, File("samples/{variant}")]) -> dict[str, Samples]:
    return load_sources(folder)


ThePaperGenerator = Annotated[Search, Load(_generator)]
BothSuites = Annotated[dict[str, Suite], Load(_suites)]
AllSources = Annotated[dict[str, Samples], Load(_sources)]
GroupsSources = Annotated[dict[str, Samples], Load(_group, fresh=True)]
SnapshotsFile = Annotated[Path, File("snapshots.safetensors")]


def _witnesses(
    folder: Annotated[Path, File("weights/witnesses")], machine: Machine
) -> dict[str, Peer]:
    return {path.stem: load_network(Peer, path, machine) for path in folder.glob("*.safetensors")}


Witnesses = Annotated[dict[str, Peer], Load(_witnesses)]
