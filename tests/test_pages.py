"""The study and the fault browser, in headless Chromium."""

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
from fuzzgan.report import browser
from fuzzgan.report.browser import write_faults_page
from fuzzgan.suites.review import load_reviewed
from fuzzgan.suites.saving import save_suite
from fuzzgan.suites.suite import load_suite
from tests.browsers import PHONE, download, fits_its_width, rate
from tests.making import findings_of, stripes

pytestmark = pytest.mark.slow

NAMES = ["</script><img src=x onerror=boom()>", "-1 {{7*7}} &amp; <!--", "../猫 #?" + "w" * 90]
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw Error('denied') }})"


@pytest.fixture
def study(tmp_path, data):
    noise = Images(torch.randint(256, (9, 3, 13, 18), dtype=torch.uint8), torch.arange(9) % 3)
    pixels, key = draw_study("x", "refereed", NAMES, data.test, noise, per_class=2)
    write_study_page(key.study, NAMES, pixels, tmp_path / "study.html")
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
        page.get_by_role("button", name=NAMES[label]).tap()
        page.get_by_role("button", name="Generated" if generated else "Real").tap()
    download(page, "Save my answers", answers)
    assert read_answers(answers, key).raters == [list(zip(key.generated, key.labels, strict=True))]


def test_a_study_by_keyboard_survives_slips_and_a_reload(study, tab):
    file, answers, _, key = study
    page = tab(file)
    rate(page, ["r1", "g2", "g3"])
    page.keyboard.press("Backspace")
    page.keyboard.press("g")
    page.keyboard.press("Backspace")
    page.reload()
    expect(page.locator("#count")).to_have_text("3 of 6")
    page.keyboard.type("rgx" + "1R" * 3 + "g2")
    first = download(page, "Save my answers", answers)
    assert read_answers(answers, key).raters == [
        [(False, 0), (True, 1), (True, None), *[(False, 0)] * 3]
    ]
    page.get_by_text("Start again").click()
    rate(page, ["r1"] * 6)
    assert download(page, "Save my answers", answers) != first
    assert len(read_answers(answers, key).raters) == 2


def test_a_double_click_or_a_second_tab_spoils_no_answer(study, tab):
    page = tab(study[0])
    (other := page.context.new_page()).goto(page.url)
    rate(page, ["r1"])
    expect(other.locator("#count")).to_have_text("2 of 6")
    other.keyboard.press("2")
    other.get_by_role("button", name="Real").dblclick()
    expect(page.locator("#count")).to_have_text("3 of 6")
    expect(other.locator("[aria-pressed=true]")).to_have_count(0)


def browser_for(folder, target, count, classes=NAMES):
    """The auditor doubts each test more than the one before."""
    about = {"criterion": "nc", "problems": ["<b>weak</b>", "dim"]}
    tests, sources = stripes(count, (3, 13, 18), 3), [f"<i>{n}.png" for n in range(count)]
    save_suite(folder / "s #1", findings_of(tests, target), target, classes, about, sources)
    write_faults_page(NAMES[0], suite := load_suite(folder / "s #1"), folder / "report")
    return folder / "report/faults.html", suite


def shown(page):
    return page.locator("#tests button").evaluate_all("all => all.map(each => each.title)")


def drawn(page):
    page.wait_for_function("() => [...document.images].every(each => each.complete)")
    return page.evaluate("[...document.images].filter(each => each.naturalWidth == 18).length")


def test_the_matrix_and_the_layers_filter_the_pictures(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 31)
    page = tab(file)
    expect(page.locator("h1")).to_have_text(f"Faults of {NAMES[0]}")
    for problem in ("<b>weak</b>", "dim"):
        expect(page.get_by_text(problem)).to_be_visible()
    assert page.locator("#matrix td button").all_inner_texts() == ["11", "10", "10"]
    assert drawn(page) == 31
    cell = page.get_by_label(f"{NAMES[1]} → {NAMES[2]}")
    cell.click()
    assert shown(page) == suite.files[1::3]
    assert page.locator("#tests button").first.inner_text().split("\n") == [
        f"{NAMES[1]} → {NAMES[2]}",
        *("model 75.0%", "referee 100.0%", "auditor 96.8%", "neuron conv1:1", "from <i>1.png"),
    ]
    page.get_by_text("Clear filters").click()
    page.get_by_role("button", name="pool1 12.5% of 4").click()
    page.get_by_label("Order").select_option("doubt")
    assert shown(page) == suite.files[7:3:-1]


def test_marks_outlast_filters_and_reloads_and_travel_as_a_list(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 130)
    page = tab(file)
    for row in (1, 2, 3, 3):
        page.get_by_alt_text(suite.files[row]).click()
    page.get_by_label("Next page").click()
    page.get_by_title(suite.files[129]).press("Space")
    page.reload()
    listed = download(page, "Save wrong labels (3)", tmp_path)
    marked = [suite.files[row] for row in (1, 2, 129)]
    assert load_reviewed(suite.folder, [listed])[1] == sorted(marked)
    assert ",'-1" in listed.read_text()

    other = tab(file, **PHONE)
    assert fits_its_width(other)
    foreign = tmp_path / "foreign.csv"
    foreign.write_text(listed.read_text().replace(suite.summary["id"], "s" + "0" * 12))
    for given, message in (
        (foreign, "another suite"),
        (suite.folder / "manifest.csv", "names every test"),
        (listed, "Marked the 3"),
    ):
        other.locator("#list").set_input_files(given)
        expect(other.locator("#message")).to_contain_text(message)
    other.get_by_label("Show").select_option("marked")
    assert shown(other) == marked


def test_ten_thousand_tests_put_one_page_of_pictures_in_the_document(tmp_path, target, tab):
    classes = [*NAMES, *map(str, range(997))]
    page = tab(browser_for(tmp_path, target, 10_000, classes)[0])
    expect(page.locator("#shown")).to_have_text("1 to 120 of 10,000")
    assert (drawn(page), page.locator("#matrix tr").count()) == (120, 21)
    assert page.locator("*").count() < 5000


def test_a_suite_too_large_to_embed_is_shown_from_its_folder(tmp_path, target, tab, monkeypatch):
    monkeypatch.setattr(browser, "MAX_INLINE_BYTES", 100)
    file, _ = browser_for(tmp_path, target, 6)
    assert drawn(tab(file)) == 6
    expect(tab(file.rename(tmp_path / "moved.html")).locator("#missing")).to_be_visible()


def test_empty_pages_say_so(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 0)
    expect(tab(file).get_by_text("No tests match")).to_be_visible()
    write_study_page("x", NAMES, suite.tests.pixels, file)
    expect(tab(file).get_by_text("has no images")).to_be_visible()
