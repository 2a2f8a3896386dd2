"""Training a copy of a model further: in the closed loop, or plainly, as its control."""

import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fuzzgan.classifiers.classifier import Observation, leads
from fuzzgan.classifiers.loading import frozen_by_owner
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Images
from fuzzgan.repair.modes import evaluating
from fuzzgan.repair.practice import Practice
from fuzzgan.repair.settings import MendSettings
from fuzzgan.searches.conditions.queries import Journal
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import State
from fuzzgan.training.classifier import accuracy
from fuzzgan.training.descent import Descent, rise_and_fall
from fuzzgan.training.loop import Schedule, train

# A class with under this part of an even share of the images has them repeated up to it.
RARE = 0.2
# Batch normalisation would take noisy statistics from fewer.
MIN_NORM_BATCH = 32
PROBE_STEPS, PROBE_SECONDS = 3, 1.0

# The model in training, images and labels, to a loss.
Lesson = Callable[[WhiteBox, Tensor, Tensor], Tensor]


class _Clock:
    """The seconds spent in steps, over any restarts."""

    seconds = 0.0

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.seconds}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.seconds = state["seconds"]


@dataclass(frozen=True)
class Tuned:
    network: nn.Module
    steps: int
    seconds: float


def topped_up(images: Images) -> Images:
    """Further copies of the rare classes' images, without which training would forget them."""
    counts = torch.bincount(images.labels)
    least = int(RARE * len(images) / counts.count_nonzero())
    copies = (least // counts.clamp_min(1) - 1).clamp_min(0)
    return images[torch.arange(len(images)).repeat_interleave(copies[images.labels])]


@dataclass(frozen=True)
class Tuner:
    """All that a repair and its control have in common."""

    target: WhiteBox
    images: Images
    settings: MendSettings
    compute: Compute

    @cached_property
    def absent(self) -> Tensor:
        """The classes that have no training image."""
        return torch.bincount(self.images.labels, minlength=self.target.classes) == 0

    def _copy(self) -> WhiteBox:
        """Of the original. It watches only its last inner layer."""
        network, taps = deepcopy((self.target.network, self.target.taps[-1:]))
        return WhiteBox(network, [*taps, "logits"], self.target.shape).for_training(self.compute)

    @cached_property
    def _original(self) -> WhiteBox:
        return self._copy()

    def _thaw(self, network: nn.Module) -> tuple[nn.ParameterList, list[nn.Module]]:
        """The weights that may change, and the norms whose statistics must not."""
        settings, _ = self.settings, network.requires_grad_()
        for weight in frozen_by_owner(network) if settings.keep_frozen else ():
            weight.requires_grad_(False)
        is_small = len(self.images) < settings.min_norm_images
        is_small |= min(settings.batch_size, len(self.images)) < MIN_NORM_BATCH
        norms: list[nn.Module] = [
            module
            for module in network.modules()
            if isinstance(module, nn.modules.batchnorm._NormBase)
            and (is_small or not all(weight.requires_grad for weight in module.parameters()))
        ]
        return nn.ParameterList(w for w in network.parameters() if w.requires_grad), norms

    def _held(self, seen: Observation, clean: Tensor, labels: Tensor, steadiness: float) -> Any:
        """A loss for straying from what the original sees in the `clean` images.

        Classes without images would be unlearnt otherwise. And the neurons of a changed image have
        far more to say than its label, so they teach steadiness in few steps.
        """
        if not (steadiness or self.absent.any()):
            return 0
        with torch.no_grad():
            then = self._original.observe(clean, signed=True)
        drift = (seen.logits - then.logits).square() * self.absent.to(labels.device)
        ours, theirs = seen.outputs[0], then.outputs[0]
        strayed = (ours - theirs).square().mean(1) / theirs.var(0, correction=0).mean().clamp_min(
            1e-6
        )
        strayed = strayed * (then.logits.argmax(1) == labels)
        return drift.sum(1).mean() / self.absent.sum().clamp_min(1) + steadiness * strayed.mean()

    def plain(self, model: WhiteBox, images: Tensor, labels: Tensor) -> Tensor:
        seen = model.observe(images, signed=True)
        held: Tensor = self._held(seen, images, labels, 0)
        return self.target.loss(seen.logits, labels) + held

    def closed_loop(self, practice: Practice, zeal: float = 1) -> Lesson:
        """Each step searches a part of its batch against the model as it is now.

        `zeal` is a factor on the weight of what it finds.
        """
        settings, loss = self.settings, self.target.loss
        # A model that cannot fit its training images has little room, and would pay in accuracy.
        sample = self.images[: settings.validation_changes]
        unfitted = 1 - accuracy(self.target.network, sample).item()
        weight = settings.roomy_errors / unfitted if unfitted > settings.roomy_errors else 1

        def lesson(model: WhiteBox, images: Tensor, labels: Tensor) -> Tensor:
            cut = int(practice.settings.clean_share * len(labels))
            with evaluating(model.network):
                hard, shares = practice.hardest(
                    images[cut:],
                    lambda changed: leads(model.observe(changed).logits, labels[cut:]),
                    practice.settings.tries,
                )
            seen = model.observe(torch.cat([images[:cut], practice.worn(hard)]), signed=True)
            logits = seen.logits
            practice.learn(shares, (-leads(logits.detach(), labels)[cut:]).sigmoid().cpu())
            total = zeal * weight * len(hard) * loss(logits[cut:], labels[cut:])
            total = total + (cut * loss(logits[:cut], labels[:cut]) if cut else 0)
            held: Tensor = self._held(seen, images, labels, settings.steadiness)
            return total / len(labels) + held

        return lesson

    def _parts(
        self, lesson: Lesson, extra: Images | None
    ) -> tuple[nn.Module, Descent, Batches, Callable[..., dict[str, Tensor]]]:
        weights, norms = self._thaw(network := (model := self._copy()).network)
        descend = Descent({weights: self.settings.learning_rate}, self.compute)
        more = topped_up(self.images) + (extra or self.images[:0])

        def step(images: Tensor, labels: Tensor, _: int) -> dict[str, Tensor]:
            network.train()
            for norm in norms:
                norm.eval()
            if not (loss := lesson(model, images, labels)).requires_grad:
                raise FuzzGANError("The model gives no gradients, so it cannot be retrained here.")
            descend(loss)
            return {"loss": loss.cpu()}  # It waits for the device, as the clock needs.

        return (
            network,
            descend,
            Batches(self.images, self.settings.batch_size, self.compute, more),
            step,
        )

    def tune(
        self,
        name: str,
        lesson: Lesson,
        steps: int,
        extra: Images | None = None,
        state: State = (),
    ) -> Tuned:
        """`state` is what the lesson changes, beside the network."""
        (network, descend, batches, step), clock = self._parts(lesson, extra), _Clock()

        def timed(images: Tensor, labels: Tensor, phase: int) -> dict[str, Tensor]:
            started, reported = time.perf_counter(), step(images, labels, phase)
            clock.seconds += time.perf_counter() - started
            return reported

        schedule = Schedule(batches, steps, partial(rise_and_fall, steps=steps))
        part = self.compute.part(f"{name}-{steps}")
        train(name, timed, schedule, [network, descend, clock, *state], part)
        return Tuned(network.eval().requires_grad_(False), steps, clock.seconds)

    @torch.enable_grad()
    def steps_in(self, seconds: float, lesson: Lesson) -> int:
        """How many steps of another lesson take that long, by timing a few."""
        _, descend, batches, step = self._parts(lesson, None)
        descend.set_pace(0)
        taken: list[float] = []
        with self.compute.seeded():
            while len(taken) <= PROBE_STEPS or sum(taken) < min(PROBE_SECONDS, seconds / 10):
                batch, started = batches[len(taken)], time.perf_counter()
                step(*batch, 0)
                taken.append(time.perf_counter() - started)
        return ceil(seconds / median(taken[1:]))

    def control(self, repair: Tuned) -> Tuned:
        """Trained for as long as the repair, on the images as they are."""
        if factor := self.settings.control_steps:
            return self.tune("control", self.plain, ceil(factor * repair.steps))
        # Noted, since another timing would give other steps, and so could not resume.
        journal = Journal(self.compute.part("pace").checkpoint)
        steps = journal.answer("steps", lambda: np.array(self.steps_in(repair.seconds, self.plain)))
        return self.tune("control", self.plain, max(int(steps), repair.steps))
