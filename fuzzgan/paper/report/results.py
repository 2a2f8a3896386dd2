"""All that the stages measured for one subject and budget."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from fuzzgan.data.images import Images
from fuzzgan.paper.params import Experiment
from fuzzgan.paper.report.published import Published
from fuzzgan.scoring.samples import Samples
from fuzzgan.searches.baselines.registry import BASELINES
from fuzzgan.suites.suite import Suite

# Every source of tests, in the order of the tables.
SOURCES = {
    "refereed": "FuzzGAN refereed",
    "paper": "FuzzGAN paper",
    "edit_real": "Our edit on real images",
    "real": "Real images",
    **{name: kind.title for name, kind in BASELINES.items()},
}


@dataclass(frozen=True)
class Results:
    """`stages` holds each stage's JSON result, by the stage's name."""

    name: str
    budget: str
    seed: int
    settings: Experiment
    published: Published
    stages: dict[str, Any]
    suites: dict[str, Suite]
    samples: dict[str, Samples]
    snapshots: dict[int, Images]

    @property
    def target(self) -> Any:
        return self.stages["train_target"]

    @property
    def classes(self) -> list[str]:
        return list(self.target["classes"])

    @property
    def is_stand_in(self) -> bool:
        categories = self.published.categories
        return bool(categories) and set(categories) != set(self.classes)

    @property
    def title(self) -> str:
        data = ("a stand-in for " if self.is_stand_in else "") + self.published.title
        return f"{self.target['name']} on {data}, `{self.budget}` budget"

    @property
    def neurons(self) -> int:
        return sum(self.target["layers"].values())

    @property
    def quality(self) -> Any:
        return self.stages["error_rate"]["sources"]

    @property
    def epochs(self) -> dict[int, Any]:
        """The scores of `paper`'s snapshots, in order."""
        scores = self.stages["error_rate"]["epochs"]
        return {epoch: scores[str(epoch)] for epoch in sorted(self.snapshots)}

    @property
    def trained_as_long_as_published(self) -> bool:
        return self.settings.paper.epochs >= self.published.epochs

    @property
    def enhancement(self) -> Any:
        return self.stages["enhancement"]

    @property
    def wider_neurons(self) -> str:
        count = self.enhancement["wider_neurons"]
        return f"all {count}" if count == self.neurons else str(count)

    @property
    def models(self) -> Any:
        return self.stages["repair"]["models"]

    @property
    def inception(self) -> Any:
        return self.stages["inception_score-baselines"] | self.stages["inception_score-ours"]

    def coverage(self, method: str) -> float:
        """Of a small suite."""
        return fmean(self.enhancement["growth"][method]["covered"]) / self.neurons

    def trained_with(self, method: str) -> Any:
        return self.stages[f"train_{method}"]["settings"]

    def problems(self, *methods: str) -> list[str]:
        """Why these methods' figures cannot be trusted. Empty when nothing was detected."""
        found = [
            problem for method in methods for problem in self.suites[method].summary["problems"]
        ]
        return list(dict.fromkeys(found + self.stages["error_rate"]["problems"]))

    def mixed_gain(self, model: str, tests: str) -> tuple[float, float | None]:
        """Accuracy gained on `tests` mixed with real images: as a difference, and relative."""
        before, after = (self.models[name]["mixed"][tests] for name in ("before", model))
        return after - before, after / before - 1 if before else None
