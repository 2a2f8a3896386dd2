from typing import Self

from pydantic import model_validator

from fuzzgan.settings import Count, Section, Share


class SampleSettings(Section):
    candidates: Count
    tests: Count


class InceptionSettings(Section):
    enabled: bool
    weights: str
    images: Count


class EnhancementSettings(Section):
    threshold: Share
    neurons: Count
    wider_neurons: Count | None
    images: Count
    suite_size: Count
    max_attempts: Count
    runs: Count

    @model_validator(mode="after")
    def _wider_holds_the_chosen(self) -> Self:
        if self.wider_neurons and self.wider_neurons < self.neurons:
            raise ValueError("wider_neurons is below neurons")
        return self


class RepairSettings(Section):
    real_images: Count
