"""The blind study without a browser: its images, its answers, its figures and the detector."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Images
from fuzzgan.paper.study.answers import read_answers
from fuzzgan.paper.study.design import Key, draw_study
from fuzzgan.paper.study.detector import DetectorSettings, detect, shifted
from fuzzgan.paper.study.scores import crossed_share, score_raters
from tests.making import stripes

KEY = Key("mnist-quick-s1", "refereed", ["a", "b", "c"], [0, 1, 2, 1], [True, False, True, False])
CLEAN = """study,rater,image,origin,class_number
mnist-quick-s1,r1,1,generated,0
mnist-quick-s1,r1,2,real,1
mnist-quick-s1,r1,3,real,none
mnist-quick-s1,r1,4,real,2
"""
ANSWERS = [(True, 0), (False, 1), (False, None), (False, 2)]
HEAD, *LINES = CLEAN.splitlines()


def flat(level, labels):
    pixels = torch.arange(len(labels)).view(-1, 1, 1, 1) + level
    return Images(pixels.to(torch.uint8), torch.tensor(labels, dtype=torch.long))


@given(st.lists(st.integers(0, 2), max_size=40))
def test_each_class_has_as_many_real_images_as_generated_ones(labels):
    real, tests = flat(0, [0, 1, 2] * 9), flat(100, labels)
    pixels, key = draw_study("x", "refereed", KEY.classes, real, tests, per_class=10)
    levels = pixels.flatten().tolist()
    assert key.generated == [level >= 100 for level in levels]
    assert key.labels == [labels[n - 100] if n >= 100 else n % 3 for n in levels]
    assert len(set(levels)) == len(levels)
    shown = list(zip(key.labels, key.generated, strict=True))
    for label in range(3):
        wanted = min(5, labels.count(label))
        assert shown.count((label, True)) == shown.count((label, False)) == wanted


def test_a_place_in_the_order_tells_nothing():
    images = flat(0, [0, 1] * 5), flat(100, [0, 1] * 5)
    keys = [draw_study("x", "paper", ["a", "b"], *images, 4)[1] for _ in range(300)]
    for truth in ("generated", "labels"):
        assert np.mean([getattr(key, truth) for key in keys], 0) == pytest.approx(0.5, abs=0.1)
    assert len({key.study for key in keys}) > 290


def read(folder, **files):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_answers(folder, KEY)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\t上∉\n").encode("utf-16"),
        CLEAN.replace("\n", ",très\r").encode("cp1252"),
        "sep=,\n" + CLEAN.replace(",1\n", ",1.0\n").upper() + ",,,,\n",
        "\n".join([HEAD, *reversed(LINES)]),
        "\n".join(",".join(f'"{c}"' for c in line.split(",")[::-1]) for line in [HEAD, *LINES]),
        CLEAN + CLEAN,
    ],
)
def test_answers_survive_a_spreadsheet(tmp_path, saved):
    assert read(tmp_path, a=saved).raters == [ANSWERS]


def test_a_rater_counts_once_and_another_study_not_at_all(tmp_path):
    files = {"a": CLEAN, "a (1)": CLEAN, "b": CLEAN.replace("r1", "r2"), "~$a": "", ".hidden": ""}
    found = read(tmp_path, **files, c=CLEAN.replace("s1", "s2").replace("r1", "r3"))
    assert (found.raters, found.refused) == ([ANSWERS] * 2, {"mnist-quick-s2": ["c"]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("generated", "fake"), "Line 2 .* real or generated, not 'fake'"),
        (CLEAN.replace(",2\n", ",3\n"), "from 0 to 2"),
        (CLEAN.replace("r1,4", "r1,5"), "from 1 to 4"),
        (CLEAN.replace("none", ""), "Line 4 .* no class_number"),
        ("\n".join([HEAD, *LINES[:3]]), "lacks r1's answer for image 4"),
        (CLEAN + "mnist-quick-s1,r1,2,generated,1", "another answer"),
        (HEAD, "no answers"),
        (b"PK\3\4\xff", "needs to be CSV"),
    ],
)
def test_damaged_answers_are_named(tmp_path, content, message):
    with pytest.raises(FuzzGANError, match=message):
        read(tmp_path, a=content)


def test_scores_by_hand():
    scores = score_raters([ANSWERS, [(True, 0), (True, 1), (True, 2), (False, 1)]], KEY)
    assert {name: score["share"] for name, score in scores.items()} == {
        "accuracy": 6 / 8,
        "read_generated": 3 / 4,
        "read_real": 3 / 4,
    }
    assert score_raters([], KEY) is None


@pytest.mark.parametrize("raters", [1, 30])
@pytest.mark.parametrize("right", [0, 61, 100])
def test_raters_who_all_agree_are_worth_one(raters, right):
    hits = np.tile(np.arange(100) < right, (raters, 1))
    theirs = binomtest(right, 100).proportion_ci(0.95, "wilson")
    assert crossed_share(hits)["interval"] == pytest.approx(list(theirs))


def test_calling_every_image_real_is_chance_and_no_doubt_about_it():
    scores = score_raters([[(False, 0)] * 100] * 30, Key("", "", [], [0] * 100, [True, False] * 50))
    assert scores["accuracy"]["interval"] == pytest.approx([0.5, 0.5], abs=0.02)


def test_the_interval_holds_the_truth_when_raters_and_images_differ():
    random, held = np.random.default_rng(0), 0
    for _ in range(1000):
        chance = 0.6 + random.uniform(-0.15, 0.15, (30, 1)) + random.uniform(-0.25, 0.25, 100)
        low, high = crossed_share(random.random(chance.shape) < chance)["interval"]
        held += low < 0.6 < high
    assert 930 <= held <= 975


def test_the_detector_finds_a_trace_and_invents_none(compute):
    settings = DetectorSettings(
        shift_pixels=0.4, width=8, epochs=8, batch_size=32, learning_rate=0.01, held_out_share=0.4
    )
    images = stripes(1000, (1, 12, 12), 3)
    real, others = images[:450], images[450:900]
    traced = Images(others.pixels // 2, others.labels)
    found = detect(real, traced, settings, compute)
    assert (found["trained_on"], found["held_out"]) == (540, 360)
    assert found["accuracy"] > 0.95
    assert detect(real, others, settings, compute)["accuracy"] == pytest.approx(0.5, abs=0.1)
    assert detect(real, others[:3], settings, compute) is None


def test_the_detectors_control_is_shifted_by_a_part_of_a_pixel():
    dot = torch.zeros(1, 1, 4, 6, dtype=torch.uint8)
    dot[..., 2, 2] = 100
    moved = shifted(Images(dot, torch.zeros(1)), 0.4).pixels[0, 0]
    assert moved[1:3, 1:3].tolist() == [[16, 24], [24, 36]]
