"""The manual's links lead somewhere, and its examples run as they are written."""

import re
import shlex
import shutil
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import torch
from markdown_it import MarkdownIt
from safetensors.torch import load_file

from fuzzgan.cli.main import main
from fuzzgan.core import settings
from fuzzgan.core.files import read_json
from tests.making import ROOT
from tests.users import write_user

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# test_installed.py and test_makefile.py try these.
ELSEWHERE = ("pip", "make")


def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text("utf-8"))


def anchors(page):
    titles = (b.content for a, b in pairwise(tokens(page)) if a.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def follow(page):
    """Its blocks in order, in one namespace. Gives the number of commands and of Python blocks."""
    names, commands, scripts = {}, 0, 0
    for block in (token for token in tokens(page) if token.type == "fence"):
        if block.info == "python":
            exec(block.content, names)
            scripts += 1
            continue
        for line in block.content.replace("\\\n", "").splitlines():
            if (words := shlex.split(line, comments=True))[0] not in ELSEWHERE:
                with pytest.raises(SystemExit) as ended:
                    main(words[1:])
                assert (words[0], ended.value.code) == ("fuzzgan", 0), line
                commands += 1
    return commands, scripts


@pytest.mark.slow
def test_the_readmes_command(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/photos", tmp_path / "docs/photos")
    monkeypatch.chdir(tmp_path)
    assert follow(ROOT / "README.md") == (1, 0)
    assert read_json(Path("run/report/metrics.json"))["photos"] == 2


@pytest.mark.slow
def test_the_guide_from_top_to_bottom(tmp_path, monkeypatch, params, backbones):
    monkeypatch.chdir(write_user(tmp_path, channels=3))
    Path("images").rename("photos")
    weights = load_file("frail.safetensors")  # For the guide's mean and std, from 0.1 and 0.2.
    weights["0.bias"] += 2 * weights["0.weight"].sum((1, 2, 3))
    weights["0.weight"] *= 1.25
    torch.save(weights, "net.pt")
    Path("net.py").write_text(
        Path("net.py").read_text().replace("torch.set_grad_enabled(False)", "")
    )
    params["own_defaults"]["both"]["oracle"] |= {"backbone": backbones["test_vit"], "keep": 0.5}
    params["own_defaults"]["check"]["max_gain"] = 1  # The model is frail on purpose.
    monkeypatch.setattr(settings, "read_params", lambda _: params | {"budget": "smoke"})
    monkeypatch.syspath_prepend(tmp_path)
    assert follow(ROOT / "docs/guide.md") == (5, 3)
    del sys.modules["net"]
