"""The study's page, in headless Chromium."""

import json
import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
import torch
from PIL import Image
from playwright.sync_api import expect

from fuzzgan.data.images import Images
from fuzzgan.paper.study.answers import read_answers
from fuzzgan.paper.study.design import draw_study
from fuzzgan.paper.study.page import write_study_page
from tests.browsers import HOSTILE, PHONE, download, fits_its_width, rate

pytestmark = pytest.mark.slow

NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw Error('denied') }})"


@pytest.fixture
def study(tmp_path, data):
    noise = Images(torch.randint(256, (9, 3, 13, 18), dtype=torch.uint8), torch.arange(9) % 3)
    pixels, key = draw_study("x", "refereed", HOSTILE, data.test, noise, per_class=2)
    write_study_page(key.study, HOSTILE, pixels, tmp_path / "study.html")
    (tmp_path / "answers").mkdir()
    return tmp_path / "study.html", tmp_path / "answers", pixels, key


def pixels_of(source):
    image = Image.open(BytesIO(b64decode(source.partition(",")[2])))
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)


def test_the_studys_page_holds_pixels_of_one_length_and_no_key(study):
    page, _, pixels, _ = study
    held = json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])
    assert held.keys() == {"study", "classes", "columns", "cannotTell", "images"}
    assert len(set(map(len, held["images"]))) == 1
    assert torch.equal(torch.stack(list(map(pixels_of, held["images"]))), pixels)


def test_a_study_by_touch_on_a_phone_without_storage(study, tab):
    file, answers, pixels, key = study
    page = tab(file, NO_STORAGE, **PHONE)
    page.get_by_role("button", name="Start", exact=True).tap()
    assert fits_its_width(page)
    for image, label, generated in zip(pixels, key.labels, key.generated, strict=True):
        assert torch.equal(pixels_of(page.locator("#picture").get_attribute("src")), image)
        page.get_by_role("button", name="Generated" if generated else "Real").tap()
        page.get_by_role("button", name=HOSTILE[label]).tap()
    download(page, "Save my answers", answers)
    assert read_answers(answers, key).raters == [list(zip(key.generated, key.labels, strict=True))]


def saved(page, study):
    for old in study[1].iterdir():
        old.unlink()
    download(page, "Save my answers", study[1])
    (answers,) = read_answers(study[1], study[3]).raters
    return answers


def opened(tab, study, **device):
    """With a clock that stands still, and `Start again` agreed to."""
    page = tab(study[0], "window.now = 0; Date.now = () => now", **device)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def test_no_doubled_key_or_tap_answers_for_the_next_image(study, tab):
    page = opened(tab, study)
    rate(page, ["R33", "gg1"])
    for pause in (0, 450, 5000):
        page.get_by_role("button", name="Real").dblclick()
        page.get_by_role("button", name=HOSTILE[1]).click()
        page.evaluate(f"now += {pause}")
        page.get_by_role("button", name=HOSTILE[1]).click()
        expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    expect(page.locator("#note")).to_contain_text("First say whether")
    page.keyboard.type("gxxg")
    assert saved(page, study) == [(False, 2), (True, 0), *[(False, 1)] * 3, (True, None)]


def test_a_quick_correction_counts_and_back_erases_nothing(study, tab):
    page = opened(tab, study)
    rate(page, ["rg12", "r3", "r1"])
    page.get_by_role("button", name="Back").dblclick()
    expect(page.locator("#count")).to_have_text("2 of 6")
    pressed = page.locator("[aria-pressed=true]").all_text_contents()
    assert pressed == ["RealR", f"{HOSTILE[2]}3"]
    page.keyboard.type("g22")
    expect(page.locator("#count")).to_have_text("4 of 6")
    page.keyboard.press("Backspace")
    page.reload()
    page.keyboard.type("r1" * 3)
    assert saved(page, study) == [(True, 1), (True, 1), *[(False, 0)] * 4]


def test_a_hand_over_loses_nothing_and_the_next_person_changes_nothing(study, tab):
    page = opened(tab, study)
    rate(page, ["r1"] * 6)
    first = saved(page, study)
    page.keyboard.press("Backspace")
    page.keyboard.type("2g2")
    expect(page.get_by_role("button", name="Back")).to_be_hidden()
    assert saved(page, study) == first == [(False, 0)] * 6
    page.get_by_text("Start again").click()
    page.keyboard.press("Backspace")
    rate(page, ["g2"] * 6)
    page.get_by_text("Start again").click()
    page.reload()
    next(study[1].iterdir()).unlink()  # As if that download had been blocked.
    download(page, "all who came before (2)", study[1])
    assert sorted(read_answers(study[1], study[3]).raters) == [first, [(True, 1)] * 6]


def test_a_second_tab_follows_and_a_cyrillic_layout_works(study, tab):
    page = tab(study[0])
    (other := page.context.new_page()).goto(page.url)
    rate(page, ["r1"])
    expect(other.locator("#count")).to_have_text("2 of 6")
    for key, code in (("\u043f", "KeyG"), ("\u0447", "KeyX")):
        other.dispatch_event("body", "keydown", {"key": key, "code": code})
    expect(page.locator("#note")).to_have_text("Image 2: Generated, Can't tell.")


def test_the_image_and_every_answer_fit_a_phone_held_sideways(study, tab):
    write_study_page("x", list("0123456789"), study[2], study[0])
    page = tab(study[0], **PHONE | {"viewport": {"width": 844, "height": 390}})
    page.get_by_role("button", name="Start", exact=True).tap()
    for each in page.locator("#picture, .choices button").all():
        expect(each).to_be_in_viewport(ratio=1)
