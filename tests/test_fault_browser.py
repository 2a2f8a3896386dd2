"""The fault browser, in headless Chromium."""

import re

import pytest
import torch
from playwright.sync_api import expect

from fuzzgan.data.images import Images
from fuzzgan.paper.study.page import write_study_page
from fuzzgan.report.browser import write_faults_page
from fuzzgan.suites.review import load_reviewed
from fuzzgan.suites.saving import save_suite
from fuzzgan.suites.suite import load_suite
from tests.browsers import HOSTILE, PHONE, download, fits_its_width
from tests.making import findings_of, stripes

pytestmark = pytest.mark.slow


def browser_for(folder, target, count, classes=HOSTILE):
    """The auditor doubts each test more than the one before."""
    about = {"criterion": "nc", "problems": ["<b>weak</b>", "dim"]}
    tests, sources = stripes(count, (3, 13, 18), 3), [f"<i>{n}.png" for n in range(count)]
    save_suite(folder / "s #1", findings_of(tests, target), target, classes, about, sources)
    write_faults_page(HOSTILE[0], suite := load_suite(folder / "s #1"), folder / "report")
    return folder / "report/faults.html", suite


def shown(page):
    return page.locator(".look").evaluate_all("all => all.map(each => each.title)")


def drawn(page):
    page.wait_for_function("() => [...document.images].every(each => each.complete)")
    return page.evaluate("[...document.images].filter(each => each.naturalWidth == 18).length")


def test_ten_thousand_tests_put_one_page_of_pictures_in_the_document(tmp_path, target, tab):
    classes = [*HOSTILE, *map(str, range(997))]
    page = tab(browser_for(tmp_path, target, 10_000, classes)[0])
    expect(page.locator("#shown")).to_have_text("1 to 120 of 10,000")
    assert (drawn(page), page.locator("#matrix tr").count()) == (120, 21)
    assert page.locator("*").count() < 6000


def test_empty_pages_say_so(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 0)
    expect(tab(file).get_by_text("No tests match")).to_be_visible()
    write_study_page("x", HOSTILE, suite.tests.pixels, file)
    expect(tab(file).get_by_text("has no images")).to_be_visible()


def mark(page, file):
    page.get_by_title(file).press("m")


def test_it_explains_itself_and_every_count_follows_the_filters(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 31)
    page = tab(file)
    expect(page.locator("h1")).to_have_text(f"Faults of {HOSTILE[0]}")
    for words in ("<b>weak</b>", "wrong: 31 in all", "two other models", "Not covered: conv1:1"):
        expect(page.get_by_text(words)).to_be_visible()
    assert page.locator("#matrix td button").all_inner_texts() == ["11", "10", "10"]
    assert drawn(page) == 31
    page.get_by_label(f"{HOSTILE[1]} → {HOSTILE[2]}").click()
    assert shown(page) == suite.files[1::3]
    page.get_by_role("button", name="pool1 covers 1 of 4 neurons 2 tests").click()
    assert page.locator("#matrix td button").all_inner_texts() == ["1", "2", "1"]
    page.get_by_label("Order").select_option("doubt")
    assert shown(page) == [suite.files[7], suite.files[4]]


def test_a_click_looks_closer_and_only_the_mark_marks(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 130)
    page, view = tab(file), "#close-view"
    page.get_by_title(suite.files[119]).click()
    assert page.locator(f"{view} img").bounding_box()["height"] > 300
    expect(page.locator("#save")).to_be_disabled()
    page.keyboard.press("ArrowRight")
    for words in (suite.files[120], "<i>120.png", "75.0% sure", "121 of 130"):
        expect(page.locator(view)).to_contain_text(words)
    page.keyboard.press("m")
    page.reload()
    expect(page.locator("#close-mark")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page.locator(view)).to_be_hidden()
    expect(page.locator("#shown")).to_have_text("121 to 130 of 130")
    assert "test=" not in page.evaluate("location.hash")


def test_the_view_outlasts_back_a_reload_and_being_shared(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 400)
    page = tab(file)
    page.get_by_label(f"{HOSTILE[1]} → {HOSTILE[2]}").click()
    page.get_by_label("Next page").click()
    address, wanted = page.url, suite.files[1::3][120:]
    for away in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        away()
        assert (shown(page), page.locator("#label").input_value()) == (wanted, "1")
    page.go_back()
    expect(page.locator("#shown")).to_have_text("1 to 120 of 133")
    (other := page.context.new_page()).goto(address)
    assert shown(other) == wanted
    other.goto(f"{file.as_uri()}#label=9&page=99&order=constructor&test=x")
    expect(other.locator("#shown")).to_have_text("361 to 400 of 400")


def test_lists_are_saved_merged_cleared_and_refused_by_line(tmp_path, target, tab):
    file, suite = browser_for(tmp_path, target, 9)
    page, message = tab(file), "#message"
    for row in (1, 2, 3, 3):
        mark(page, suite.files[row])
    listed = download(page, "Save wrong labels (2)", tmp_path)
    assert load_reviewed(suite.folder, [listed])[1] == sorted(suite.files[1:3])
    mark(page, suite.files[2])
    expect(page.locator(message)).to_have_text(re.compile("out of date"))

    other, typed = tab(file, **PHONE), tmp_path / "typed.csv"
    assert fits_its_width(other)
    for text, words in (
        (listed.read_text().replace(suite.summary["id"], "s" + "0" * 12), "another suite"),
        ((suite.folder / "manifest.csv").read_text(), "names every test"),
        (f"{suite.files[0]}\n\n7/0001.pn\n", "Line 3 of typed.csv names no test of this suite: 7/"),
    ):
        typed.write_text(text)
        other.locator("#list").set_input_files(typed)
        expect(other.locator(f"{message}.error")).to_contain_text(words)
    mark(other, suite.files[5])
    typed.write_text("To check\n\n" + listed.read_text().replace(",", "\t"), "utf-16")
    other.locator("#list").set_input_files(typed)
    expect(other.locator(f"{message}:not(.error)")).to_contain_text(
        "the 1 already marked: 3 in all"
    )
    other.get_by_label("Show").select_option("marked")
    assert shown(other) == [suite.files[row] for row in (1, 2, 5)]
    other.on("dialog", lambda dialog: dialog.accept())
    other.get_by_text("Clear marks").click()
    assert shown(other) == []


CONTRAST = """cell => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const light = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const values = [...pen.getImageData(0, 0, 1, 1).data];
    const [r, g, b] = values.map(v => ((v / 255 + .055) / 1.055) ** 2.4);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const { color, backgroundColor } = getComputedStyle(cell);
  return Math.max(light(color) / light(backgroundColor), light(backgroundColor) / light(color));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_can_be_read_and_reached_by_keyboard(tmp_path, target, tab, scheme):
    file, suite = browser_for(tmp_path, target, 7)
    page = tab(file, color_scheme=scheme)
    assert all(cell.evaluate(CONTRAST) >= 4.5 for cell in page.locator("#matrix td button").all())
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_title(suite.files[0])).to_be_focused()


def test_photos_above_the_limit_are_shown_from_their_folder(tmp_path, target, tab):
    photos = Images(
        torch.randint(256, (101, 3, 224, 224), dtype=torch.uint8), torch.arange(101) % 3
    )
    about, causes = {"criterion": "nc", "oracle": "head", "old": {}}, ["jpeg 40 quality"] * 101
    save_suite(
        tmp_path / "s #1", findings_of(photos, target), target, HOSTILE, about, causes=causes
    )
    write_faults_page("m", load_suite(tmp_path / "s #1"), tmp_path / "r", [*photos.pixels])
    file = tmp_path / "r/faults.html"
    assert file.stat().st_size < 100_000
    (page := tab(file)).locator(".look").last.click()
    for words in ("The original", "jpeg 40 quality", "The old model", "The oracle"):
        expect(page.locator("#close-view")).to_contain_text(words)
    page.wait_for_function("() => [...document.images].every(each => each.naturalWidth == 224)")
    expect(tab(file.rename(tmp_path / "moved.html")).locator("#missing")).to_be_visible()
