"""What a search by conditions brings back, from one process or from several."""

from dataclasses import dataclass, fields, replace
from functools import reduce
from operator import add
from typing import Any

import torch

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.coverage.criterion import Criterion
from fuzzgan.data.images import Images
from fuzzgan.domains.conditions import LEVELS
from fuzzgan.find import Failed, Interrupted
from fuzzgan.searches.conditions.search import ConditionSearch
from fuzzgan.suites.saving import Findings

# The last of these that ended any process is said to have ended all.
ENDINGS = ("coverage", "attempts", "size", "minutes", "interrupted")


@dataclass(frozen=True)
class Haul:
    """`facts` are what the report needs beside the suite. `failure` ended it, if anything did."""

    found: Findings
    causes: list[str]
    facts: dict[str, Any]
    failure: str

    def raise_if_cut_short(self) -> None:
        if self.failure:
            raise Failed(self.failure, self.found)
        if self.found.stopped == "interrupted":
            raise Interrupted(self.found)


def haul_of(search: ConditionSearch, found: Findings, failure: str = "") -> Haul:
    rows, unjudged = found.starts.tolist(), set(search.unjudged)
    facts = {
        "moves": [
            {
                "name": move.condition.name,
                "title": move.title,
                "unit": move.condition.unit,
                "neutral": move.condition.neutral,
                "strengths": [move.strength(level) for level in range(LEVELS + 1)],
            }
            for move in search.queries.moves
        ],
        "searched": list(search.confidence),
        "confidence": [round(value, 4) for value in search.confidence.values()],
        "sample": search.sample,
        "broken": rows,
        "changes": [search.changes[row] for row in rows],
        "unjudged": sorted(unjudged),
        "doubted": sorted(search.doubted - unjudged - set(rows)),
    }
    stopped = "minutes" if found.stopped == "attempts" and search.is_late else found.stopped
    found = replace(found, attempts=search.queries.count, stopped=stopped)
    return Haul(found, [search.queries.cause(search.changes[r]) for r in rows], facts, failure)


def joined(hauls: list[Haul], covered: Criterion, target: Classifier) -> Haul:
    """`covered` has counted the first one's tests."""
    first, every = hauls[0], [haul.found for haul in hauls]
    failure = next((haul.failure for haul in hauls if haul.failure), "")
    for found in [] if failure else every[1:]:
        for seen in target.stream(found.tests.pixels, covered.signed):
            covered.add(covered.read(seen))
    columns: dict[str, Any] = {}
    for field in fields(Findings):
        if isinstance((parts := [getattr(found, field.name) for found in every])[0], Images):
            columns[field.name] = reduce(add, parts)
        elif isinstance(parts[0], torch.Tensor):
            columns[field.name] = torch.cat(parts)
    columns["uncovered"] = covered.uncovered_neurons()
    found = Findings(
        **columns,
        attempts=sum(found.attempts for found in every),
        stopped=max((found.stopped for found in every), key=ENDINGS.index),
        coverage=covered.total(),
        layer_coverage=covered.by_layer(),
    )
    facts = {key: [each for haul in hauls for each in haul.facts[key]] for key in first.facts}
    causes = [cause for haul in hauls for cause in haul.causes]
    return Haul(found, causes, facts | {"moves": first.facts["moves"]}, failure)
