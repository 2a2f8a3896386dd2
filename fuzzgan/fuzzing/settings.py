from typing import Self

from pydantic import model_validator

from fuzzgan.settings import Count, CountOrZero, Section, Share


class FuzzSettings(Section):
    desired_coverage: Share
    min_tests: CountOrZero
    max_tests: Count
    max_attempts: Count
    patience: Count | None
    attempts_per_neuron: Count
    batch_size: Count

    def of_size(self, tests: int, attempts: int) -> Self:
        return self.model_copy(
            update={"min_tests": tests, "max_tests": tests, "max_attempts": attempts}
        )

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if self.min_tests > self.max_tests:
            raise ValueError(f"min_tests ({self.min_tests}) is above max_tests ({self.max_tests})")
        return self
