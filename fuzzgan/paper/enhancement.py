"""Tables VII and VIII: what a neuron does on real images, and on images aimed at it."""

from typing import Any, Self

import torch
from pydantic import model_validator
from torch import Tensor
from tqdm import tqdm

from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.core.compute import Compute, batches_of
from fuzzgan.core.settings import Count, Section, Share
from fuzzgan.coverage.neuron_coverage import activated
from fuzzgan.data.images import Images
from fuzzgan.searches.search import Search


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


def neuron_statistics(target: Classifier, pixels: Tensor, threshold: float) -> dict[str, Tensor]:
    """Each neuron's mean signed output, mean scaled output and number of activations."""
    seen = [target.watch(batch, [True, False]) for batch in batches_of(pixels)]
    scaled = torch.cat([absolute.scaled() for _, absolute in seen]).cpu()
    return {
        "original": torch.cat([signed.flat for signed, _ in seen]).cpu().mean(0),
        "processed": scaled.mean(0),
        "activations": activated(scaled, threshold).sum(0),
    }


def aimed_statistics(
    method: Search, neurons: Tensor, images: int, threshold: float
) -> dict[str, Tensor]:
    """The same, each of `neurons` on its own `images` unfiltered candidates. Others stay 0."""
    measured: dict[str, Tensor] = {}
    for neuron in neurons.tolist():
        candidates = method.aimed_at(torch.full((images,), neuron))
        for key, values in neuron_statistics(method.target, candidates.pixels, threshold).items():
            measured.setdefault(key, torch.zeros_like(values))[neuron] = values[neuron]
    return measured


def gains(generated: dict[str, Tensor], real: dict[str, Tensor], neurons: Tensor) -> dict[str, Any]:
    """Ratios of means over `neurons`, less 1. A mean of ratios would divide by silent neurons."""
    totals = {
        key: (generated[key][neurons].sum().item(), real[key][neurons].sum().item())
        for key in ("processed", "activations")
    }
    return {key: ours / theirs - 1 if theirs else None for key, (ours, theirs) in totals.items()}


def measure_enhancement(
    target: Classifier,
    methods: dict[str, Search],
    real: Images,
    settings: EnhancementSettings,
    compute: Compute,
) -> dict[str, Any]:
    """Gains over the paper's random handful of neurons, and over a wider set that holds those."""
    with compute.seeded():
        order, sample = torch.randperm(target.neurons), real.draw(settings.images)
    chosen, wider = (order[:n].sort().values for n in (settings.neurons, settings.wider_neurons))
    control = neuron_statistics(target, sample.pixels, settings.threshold)
    generated = {}
    for name, method in tqdm(methods.items(), "neuron outputs"):
        with compute.stream(name).seeded():
            generated[name] = aimed_statistics(method, wider, len(sample), settings.threshold)
    return {
        "images": len(sample),
        "wider_neurons": len(wider),
        "neurons": {
            target.neuron_names[neuron]: {
                name: {key: values[neuron].item() for key, values in statistics.items()}
                for name, statistics in ({"real": control} | generated).items()
            }
            for neuron in chosen.tolist()
        },
        "gains": {
            name: {
                "chosen": gains(statistics, control, chosen),
                "wider": gains(statistics, control, wider),
            }
            for name, statistics in generated.items()
        },
    }
