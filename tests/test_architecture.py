"""The claims of docs/architecture.md: each new part is some code, and one line to register it."""

from collections import Counter

import pytest
import torch

import fuzzgan
from fuzzgan.classifiers import adapter, loading
from fuzzgan.classifiers.classifier import Classifier
from fuzzgan.coverage.criterion import CellCriterion
from fuzzgan.coverage.neuron_coverage import NeuronCoverage
from fuzzgan.coverage.registry import CRITERIA, Kind
from fuzzgan.coverage.tracker import Tracker
from fuzzgan.data.images import Images
from fuzzgan.find import find
from fuzzgan.layouts import registry
from fuzzgan.layouts.listing import Listing, Part
from fuzzgan.oracle.oracle import Opinion, Oracle
from fuzzgan.searches.search import Search, Seeds
from fuzzgan.suites.saving import save_suite
from fuzzgan.suites.suite import load_suite
from tests.making import Reads, scripted
from tests.users import RUN, SUBJECT


class Brightness(Classifier):
    """Scores alone: class 1 is for bright images."""

    def __init__(self):
        super().__init__((1, 4, 4), {"logits": 2}, torch.device("cpu"))

    def scores(self, pixels):
        lead = pixels.float().mean((1, 2, 3)) - 100
        return torch.stack([-lead, lead], 1)

    def fingerprint(self):
        return "brightness"


class Brighten(Search):
    def draw(self, starts, neurons, cells):
        images, _ = self.seeds.on(starts)
        return images + torch.rand(len(images), 1, 1, 1)


class NotWhite(Oracle):
    def screen(self, errors, starts):
        level = errors.pixels.float().mean((1, 2, 3)) / 255
        return Opinion(level < 0.6, 1 - level, level[:, None])


def test_a_new_classifier_search_and_oracle_give_a_suite(smoke, tmp_path):
    dark = Images(torch.zeros(5, 1, 4, 4, dtype=torch.uint8), torch.zeros(5).long())
    tracker = Tracker(NeuronCoverage([2], 0.5), smoke.fuzz.of_size(10, 1000))
    found = find(Brighten(target := Brightness(), Seeds(dark)), NotWhite(), tracker, progress=False)
    save_suite(tmp_path, found, target, ["dark", "bright"], {})
    suite = load_suite(tmp_path)
    assert suite.manifest["predicted"] == ["bright"] * 10
    assert 100 < suite.tests.pixels.min() <= suite.tests.pixels.max() < 0.6 * 255


def test_a_new_format_layout_and_criterion_reach_the_api(monkeypatch):
    def from_row(request):
        return Reads(0, 3) if request.settings.model == "row" else None

    def list_lit(path, _):
        pixels = scripted([0, 0, 1], [0, 0, 0]).squeeze(1).numpy()
        part = Part(None, [*"abc"], [*"001"], lambda rows: (pixels[row] for row in rows))
        return Listing([part]) if path.name == "lit" else None

    class Positive(CellCriterion):
        def read(self, seen):
            return (seen.flat > 0).long() - 1

    monkeypatch.setattr(loading, "FORMATS", [from_row, *loading.FORMATS])
    monkeypatch.setattr(registry, "LAYOUTS", [list_lit, *registry.LAYOUTS])
    monkeypatch.setitem(CRITERIA, "positive", Kind(lambda sizes, *_: Positive(sizes)))
    assert fuzzgan.measure_coverage("row", "lit").criteria["positive"].total == 2 / 3


@pytest.mark.slow
def test_a_run_builds_and_fits_the_model_once(call, monkeypatch):
    counts = Counter()

    def counted(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: counts.update([name]) or real(*a))

    counted(loading, "_build")
    counted(adapter, "trace")
    call(f"check {SUBJECT}")
    checking, counts = counts, Counter()
    call(f"{RUN} --out again --set refereed.steps=2 --set fuzz.max_attempts=20")
    assert counts == checking
    assert counts["_build"] == 1
