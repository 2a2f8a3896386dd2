"""What a search by conditions found, as counts of photos: by condition, by class and by cause."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fuzzgan.core.shares import wilson_interval
from fuzzgan.data.images import Images
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.suites.suite import Suite

# The model is sure of a photo above this probability.
SURE = 0.9
# Fewer photos of a class say nothing about it, to a reader or to a judge.
MIN_CLASS_PHOTOS = 3


@dataclass(frozen=True)
class Rate:
    """`failed` of `asked` queries of the fair sample."""

    failed: int
    asked: int

    @property
    def share(self) -> float:
        return self.failed / max(self.asked, 1)

    @property
    def interval(self) -> list[float]:
        return wilson_interval(self.share, self.asked) if self.asked else [0, 1]


@dataclass(frozen=True)
class Diagnosis:
    """`facts` are the search's. They name photos by their row in `pool`."""

    facts: dict[str, Any]
    suite: Suite
    pool: Images
    about: dict[str, Any]
    judge: dict[str, Any]

    @property
    def classes(self) -> list[str]:
        return list(self.suite.summary["classes"])

    @cached_property
    def labels(self) -> list[int]:
        return list(self.pool.labels.tolist())

    @cached_property
    def confidence(self) -> dict[int, float]:
        """The model's on each original that was searched."""
        return dict(zip(self.facts["searched"], self.facts["confidence"], strict=True))

    def _rates(self, key: Callable[[int, int, int], Any]) -> dict[Any, Rate]:
        asked, failed = Counter[Any](), Counter[Any]()
        for photo, move, level, fails in self.facts["sample"]:
            asked[key(photo, move, level)] += 1
            failed[key(photo, move, level)] += fails
        return defaultdict(lambda: Rate(0, 0), {k: Rate(failed[k], n) for k, n in asked.items()})

    @cached_property
    def rates(self) -> dict[tuple[int, int], Rate]:
        """By move and level."""
        return self._rates(lambda _, move, level: (move, level))

    @cached_property
    def class_rates(self) -> dict[tuple[str, int], Rate]:
        """By condition and class, at the condition's bounds."""
        names = [move["name"] for move in self.facts["moves"]]
        return self._rates(lambda p, move, level: level == LEVELS and (names[move], self.labels[p]))

    @property
    def worst_moves(self) -> list[tuple[dict[str, Any], Rate, int]]:
        """Each with its rate at its bound, and the number of tests whose cause it is part of.

        They are ranked by the low end of the interval, or a small sample would lead by luck.
        """
        parts = Counter(move for change in self.facts["changes"] for move, _ in change)
        rows = [(m, self.rates[n, LEVELS], parts[n]) for n, m in enumerate(self.facts["moves"])]
        return sorted(rows, key=lambda row: (-round(row[1].interval[0], 6), -row[2]))

    @cached_property
    def worst_classes(self) -> list[dict[str, Any]]:
        """By the low end of the broken share's interval, so a small class needs more to lead."""
        photos, answers = Counter(self.labels[row] for row in self.confidence), defaultdict(list)
        for label, answer in zip(
            self.suite.tests.labels.tolist(), self.suite.predicted.tolist(), strict=True
        ):
            answers[label].append(self.classes[answer])
        rows = [
            {"label": label, "name": self.classes[label], "rate": Rate(len(answers[label]), count)}
            | {"into": Counter(answers[label]).most_common(1)}
            for label, count in sorted(photos.items())
            if count >= MIN_CLASS_PHOTOS
        ]
        return sorted(rows, key=lambda row: -row["rate"].interval[0])

    @property
    def slight(self) -> list[int]:
        """The tests of one condition, at half its bound or less. The surest photo is first."""
        changes = enumerate(self.facts["changes"])
        tests = [test for test, ((_, level), *more) in changes if not more and level <= LEVELS // 2]
        return sorted(tests, key=lambda test: -self.confidence[self.facts["broken"][test]])

    @cached_property
    def ranked(self) -> list[int]:
        """The tests, the gravest first: a sure photo above one that was nearly wrong anyway."""

        def mildness(test: int) -> tuple[bool, float, float]:
            sure = self.confidence[self.facts["broken"][test]]
            return sure <= SURE, sum(level for _, level in self.facts["changes"][test]), -sure

        return sorted(range(len(self.suite.tests)), key=mildness)

    @property
    def sure_photos(self) -> Rate:
        sure = {row for row, value in self.confidence.items() if value > SURE}
        return Rate(len(sure.intersection(self.facts["broken"])), len(sure))

    @property
    def mute(self) -> dict[str, int]:
        """Photos that went wrong and for which the oracle could not speak, by the reason."""
        counts = self.judge.get("by_class")
        few = (
            sum(counts[self.labels[row]] < MIN_CLASS_PHOTOS for row in self.facts["unjudged"])
            if counts
            else 0
        )
        return {"few": few, "misread": len(self.facts["unjudged"]) - few}

    @property
    def already_wrong(self) -> list[dict[str, Any]]:
        """Likely label errors first: those where the oracle is surest that the model is right."""
        rows = []
        for each in self.about["already_wrong"]:
            answer, sure = self.judge.get("second_opinions", {}).get(each["image"], ["", ""])
            is_likely = answer == each["predicted"]
            rows.append(
                each
                | {"oracle": answer, "oracle_confidence": sure, "likely_label_error": is_likely}
            )
        return sorted(rows, key=lambda r: -r["oracle_confidence"] if r["likely_label_error"] else 0)
