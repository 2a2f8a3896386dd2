"""A whole repair: train in the closed loop, choose the weights, and judge them."""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.loading import frozen_by_owner
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute, in_batches
from fuzzgan.data.images import Dataset, Images, to_float, to_pixels
from fuzzgan.repair.choosing import choose
from fuzzgan.repair.judging import Examiner, Unseen
from fuzzgan.repair.practice import Practice
from fuzzgan.repair.settings import MendSettings
from fuzzgan.repair.tuning import Tuned, Tuner
from fuzzgan.searches.conditions.search import SearchSettings


@dataclass(frozen=True)
class Mended:
    """`blend` is the share of the way to the trained weights. At 0, `network` is the original."""

    network: nn.Module
    blend: float
    tuned: Tuned
    control: Tuned
    unseen: Unseen
    notes: list[str]


@dataclass(frozen=True)
class Workshop:
    """`data` trains, chooses and judges, by its three splits. `effort` scales the training."""

    target: WhiteBox
    data: Dataset
    practice: Practice
    search: SearchSettings
    settings: MendSettings
    effort: float
    compute: Compute

    @cached_property
    def tuner(self) -> Tuner:
        # A step goes through Pillow and the CPU's random numbers, which a CUDA graph cannot hold.
        compute = replace(self.compute, graphs=False)
        return Tuner(self.target, self.data.train[: self.settings.images], self.settings, compute)

    @cached_property
    def examiner(self) -> Examiner:
        return Examiner(
            self.data.test, self.practice.moves, self.search, self.settings, self.compute
        )

    def _validation(self) -> tuple[Images, Images]:
        """As they are, and changed. Drawn before training has taught the practice anything."""
        clean, practice = self.data.validation[: self.settings.validation_images], self.practice

        def changed(pixels: Tensor) -> Tensor:
            return to_pixels(practice.changed(to_float(pixels), practice.draw(len(pixels))))

        with self.compute.stream("validation").seeded():
            some = clean[torch.arange(self.settings.validation_changes) % len(clean)]
            return clean, Images(in_batches(changed, some.pixels), some.labels)

    def _notes(self) -> list[str]:
        notes = []
        if self.settings.keep_frozen and (frozen := frozen_by_owner(self.target.network)):
            notes.append(
                f"{sum(weight.numel() for weight in frozen):,} weights stayed frozen, as your code "
                "has them. Set retrain.keep_frozen=false to train them too."
            )
        if absent := int(self.tuner.absent.sum()):
            notes.append(
                f"{absent:,} of the model's classes have no training image. Their scores were held "
                "near the original's, but check them on images of your own."
            )
        return notes

    def mend(self, tests: Images) -> Mended:
        """`tests` are known faults, which join the training images."""
        tuner, settings, original = self.tuner, self.settings, self.target.network
        validation, practice = self._validation(), self.practice
        extra = tests[torch.arange(len(tests)).repeat(settings.repeats)]
        steps = settings.steps(len(tuner.images) + len(extra), self.effort)
        spent = Tuned(original, 0, 0)
        for number, attempt in enumerate(settings.attempts, 1):
            rate = {"learning_rate": attempt.pace * settings.learning_rate}
            tuned = replace(tuner, settings=settings.model_copy(update=rate)).tune(
                f"repair {number}",
                tuner.closed_loop(practice, attempt.zeal),
                steps,
                extra,
                [practice],
            )
            spent = Tuned(tuned.network, spent.steps + steps, spent.seconds + tuned.seconds)
            network, blend = choose(original, tuned.network, *validation, settings.blends)
            if blend:
                break
        control = tuner.control(spent)
        unseen = self.examiner.compare(original, control.network, network)
        return Mended(network, blend, spent, control, unseen, self._notes())
