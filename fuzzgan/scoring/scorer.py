"""Errors, confirmed faults, and how distinct and natural those are."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from torch import Tensor, nn

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.classifiers.white_box import predict
from fuzzgan.core.shares import share, wilson_interval
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.registry import measure
from fuzzgan.data.images import Images
from fuzzgan.oracle.distances import Radii, distinct_share, natural_region
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.neighbourhood import Neighbourhood


@dataclass(frozen=True)
class Scorer:
    """All that is needed to score images."""

    target: Classifier
    referee: Judge
    auditor: Judge
    training_points: Tensor
    radii: Radii
    sample: int

    @cached_property
    def natural(self) -> Neighbourhood:
        return natural_region(self.training_points, self.radii.natural)

    def verdicts(self, images: Images) -> tuple[Tensor, Tensor]:
        """The target's answers, and which are confirmed faults."""
        predicted = self.target.predict(images.pixels)
        confirmed = predicted != images.labels
        for judge in (self.referee, self.auditor):
            confirmed[confirmed.clone()] = judge.passes(images[confirmed])
        return predicted, confirmed

    def score_candidates(self, candidates: Images) -> dict[str, Any]:
        labels = candidates.labels
        predicted, confirmed = self.verdicts(candidates)
        errors = predicted != labels
        faults = self.referee.points(candidates.pixels[confirmed][: self.sample])
        natural = self.natural.holds(faults)
        any_kind = self.referee.points(candidates.pixels[: self.sample])
        pairs = zip(labels[confirmed].tolist(), predicted[confirmed].tolist(), strict=True)
        return {
            "candidates": len(candidates),
            "errors": share(errors),
            "errors_interval": wilson_interval(share(errors) or 0, len(errors)),
            "confirmed": share(confirmed),
            "confirmed_interval": wilson_interval(share(confirmed) or 0, len(confirmed)),
            "confirmed_by_class": [
                share(confirmed[labels == c]) for c in range(self.target.classes)
            ],
            "sample": len(faults),
            "distinct": distinct_share(faults, self.radii.distinct) if len(faults) else None,
            "distinct_candidates": distinct_share(any_kind, self.radii.distinct),
            "natural": share(natural),
            "pairs": len(set(pairs)),
        }

    def score_tests(self, tests: Images, threshold: float) -> dict[str, Any]:
        read = self.auditor.probabilities(tests.pixels).argmax(1)
        criterion = NeuronCoverage(self.target.layer_sizes, threshold)
        measure(self.target, [tests.pixels], {"nc": criterion})
        return {
            "tests": len(tests),
            "auditor_reads": share(read == tests.labels),
            "covered": int(criterion.covered.sum()),
        }

    def carry_over(self, tests: Images, others: Mapping[str, nn.Module]) -> dict[str, Any]:
        """Of the tests that are confirmed faults, the share that each other model gets wrong."""
        faults = tests[self.verdicts(tests)[1]]
        failed = {
            n: share(predict(others[n], faults.pixels) != faults.labels) for n in sorted(others)
        }
        return {"faults": len(faults), "failed": failed}

    def confusions(self, tests: Images) -> dict[str, Any]:
        """The confirmed faults' rows by (intended, predicted), commonest first."""
        predicted, confirmed = self.verdicts(tests)
        rows = defaultdict(list)
        for row in confirmed.nonzero()[:, 0].tolist():
            rows[int(tests.labels[row]), int(predicted[row])].append(row)
        return {
            "confirmed": int(confirmed.sum()),
            "confusions": [
                {"label": label, "predicted": answer, "tests": found}
                for (label, answer), found in sorted(rows.items(), key=lambda item: -len(item[1]))
            ],
        }
