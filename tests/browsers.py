"""Headless Chromium, offline, on pages opened from files."""

import shutil
from pathlib import Path

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def chromium():
    if not (path := next(filter(None, map(shutil.which, NAMES)), None)):
        pytest.skip(f"needs a browser on PATH: {', '.join(NAMES)}")
    from playwright.sync_api import sync_playwright  # Only here: `make gpu-check` may lack it.

    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def tab(chromium):
    """Opens a file. The test fails if the page has an error, or asks for anything but files."""
    contexts, trouble = [], []

    def open_file(path, before="", **device):
        contexts.append(chromium.new_context(offline=True, **device))
        page = contexts[-1].new_page()
        page.add_init_script(before)
        page.on("pageerror", trouble.append)
        page.on(
            "request",
            lambda r: r.url.startswith(("file:", "blob:", "about:")) or trouble.append(r.url),
        )
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert trouble == []


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def rate(page, keys):
    """A whole study by keyboard: two keys an image."""
    page.keyboard.press("Enter")
    page.keyboard.type("".join(key for pair in keys for key in pair))


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


HOSTILE = ["</script><img src=x onerror=boom()>", "-1 {{7*7}} &amp; <!--", "../猫 #?" + "w" * 90]
