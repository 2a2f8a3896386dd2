import html

import pytest
from markdown_it import MarkdownIt

from fuzzgan.report.markdown import text


@pytest.mark.parametrize(
    "name",
    ["<b>&amp;", "*a* _b_ `c`", "![x](y)", "a|b", "# h", "- x", "1. x", "---", "a\\", "~~x~~"],
)
def test_a_name_stays_text_in_a_paragraph_and_in_a_table(name):
    render = MarkdownIt().enable(["table", "strikethrough"]).render
    assert render(text(name)) == f"<p>{html.escape(name)}</p>\n"
    assert f"<td>{html.escape(name)}</td>" in render(f"| h |\n|---|\n| {text(name)} |")


def test_plain_punctuation_stays_readable():
    assert text("net.py:build, fine-tuned") == "net.py:build, fine-tuned"
