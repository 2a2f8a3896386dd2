import html

import pytest
import torch
from markdown_it import MarkdownIt
from matplotlib import font_manager

from fuzzgan.report.markdown import text
from fuzzgan.report.sheets import save_figure, sheet, shortened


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


@pytest.mark.filterwarnings("error")
def test_a_name_that_the_usual_font_lacks_is_never_drawn_as_a_box(tmp_path, monkeypatch, capsys):
    """Of these two letters, the STIX font that Matplotlib ships has the first."""
    monkeypatch.setattr(
        font_manager, "findSystemFonts", lambda: [font_manager.findfont("STIXGeneral")]
    )
    figure = sheet([("の猫", torch.zeros(1, 1, 4, 4), ["a"])])
    save_figure(figure, tmp_path / "f.png")
    assert figure.axes[0].texts[0].get_text() == "の<732B>"
    assert "No font here has 猫" in capsys.readouterr().err
    assert shortened("猫" * 8) == "猫" * 6 + "…"
