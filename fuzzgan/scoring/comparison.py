"""What a comparison of two models found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fuzzgan.scoring.diagnosis import Diagnosis
from fuzzgan.scoring.verdicts import CompareSettings, Verdicts, judge_sample
from fuzzgan.searches.conditions.pairs import UNCHANGED

AS_THEY_ARE = "unchanged"


@dataclass(frozen=True)
class Compared:
    """`found` is the search for regressions, and its facts hold the rest. `names` are of photos."""

    found: Diagnosis
    names: list[str]
    settings: CompareSettings

    @cached_property
    def verdicts(self) -> Verdicts:
        """Without labels the old model is right on every original, so those do not count."""
        facts = self.found.facts
        rows = facts["originals"] * self.found.about["labelled"] + facts["pairs"]
        moves = {UNCHANGED: AS_THEY_ARE} | {n: m["name"] for n, m in enumerate(facts["moves"])}
        labels, classes = np.array(self.found.labels), self.found.classes
        return judge_sample(np.array(rows, int), labels, moves, classes, self.settings)

    @cached_property
    def changed_answers(self) -> list[dict[str, Any]]:
        """Photos that, as they are, only one model gets right. Those that were lost come first."""
        classes, labels = self.found.classes, self.found.labels
        rows = [
            {"image": self.names[photo], "label": classes[labels[photo]]}
            | {"old": classes[old], "new": classes[new], "lost": old == labels[photo]}
            for photo, _, old, new in self.found.facts["originals"]
            if (old == labels[photo]) != (new == labels[photo])
        ]
        return sorted(rows, key=lambda row: not row["lost"])
