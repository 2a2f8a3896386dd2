"""The five criteria that dnn-tip also has, on the same neurons."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from dnn_tip import neuron_coverage as tip
from torch import Tensor

from benchmarks.speed.subjects import job_of
from benchmarks.speed.timing import medians, shown, times
from fuzzgan.classifiers.classifier import min_max
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import batches_of
from fuzzgan.coverage.ranges import Ranges
from fuzzgan.coverage.registry import CRITERIA, CoverageSettings, make_criterion, measure
from fuzzgan.data.images import to_float
from fuzzgan.steps.fuzz import TheFuzzer

HEADER = ("Images", "Ours", "dnn-tip", "The forward pass alone", "Peak, ours", "Peak, dnn-tip")
SHARED = [name for name in CRITERIA if name != "nlc"]


def by_us(
    target: WhiteBox, blocks: list[Tensor], settings: CoverageSettings, ranges: Ranges
) -> dict[str, float]:
    criteria = {str(n): make_criterion(n, target.layer_sizes, settings, ranges) for n in SHARED}
    return {name: covered.total for name, covered in measure(target, blocks, criteria).items()}


@torch.no_grad()
def by_dnn_tip(
    target: WhiteBox, blocks: list[Tensor], settings: CoverageSettings, ranges: Ranges
) -> dict[str, float]:
    """Hooks keep each channel's means, and dnn-tip then takes them all. For CNNs alone."""
    means: dict[str, list[tuple[Tensor, Tensor]]] = {layer: [] for layer in target.layers}

    def keep(layer: str, _module: Any, _inputs: Any, output: Tensor) -> None:
        places = output.flatten(2) if output.ndim > 2 else output[..., None]
        means[layer].append((places.mean(2), places.abs().mean(2)))

    with ExitStack() as hooks:
        for tap in target.taps:
            hooks.enter_context(tap.module.register_forward_hook(partial(keep, tap.name)))
        for batch in (batch for block in blocks for batch in batches_of(block)):
            keep("logits", None, None, logits := target.network(to_float(batch)))
            if "softmax" in means:
                keep("softmax", None, None, logits.softmax(1))
    signed = [torch.cat([pair[0] for pair in layer]).numpy() for layer in means.values()]
    scaled = [min_max(torch.cat([pair[1] for pair in layer])).numpy() for layer in means.values()]
    low, high, deviation = ([each.numpy()] for each in vars(ranges).values())
    criteria = {
        "nc": tip.NAC(settings.threshold),
        "kmnc": tip.KMNC(low, high, settings.sections),
        "nbc": tip.NBC(low, high, deviation, settings.boundary_sigmas),
        "snac": tip.SNAC(high, deviation, settings.boundary_sigmas),
        "tknc": tip.TKNC(settings.top),
    }
    return {
        name: float(np.mean(criterion(scaled if name == "nc" else signed)[1].any(0)))
        for name, criterion in criteria.items()
    }


def _contestants(run: Path | None, images: int) -> dict[str, Callable[[], object]]:
    fuzzer = job_of(run).get(TheFuzzer)
    target, pixels = fuzzer.target, fuzzer.data.train.pixels
    # The same stretch again and again, so that the images themselves take no more memory.
    blocks = [pixels[: min(images - start, len(pixels), 1000)] for start in range(0, images, 1000)]
    given = target, blocks, fuzzer.coverage, fuzzer.ranges
    return {
        "ours": partial(by_us, *given),
        "theirs": partial(by_dnn_tip, *given),
        "bare": lambda: [target.predict(block) for block in blocks],
    }


def coverage(run: Path | None, images: int) -> list[str]:
    taken = medians(_contestants(run, images))
    others = (f"{shown(taken[k])} ({times(taken[k] / taken['ours'])})" for k in ("theirs", "bare"))
    return [f"{images:,}", shown(taken["ours"]), *others]


def once(run: Path | None, images: int, contestant: str) -> None:
    """For its peak memory."""
    _contestants(run, images)[contestant]()
