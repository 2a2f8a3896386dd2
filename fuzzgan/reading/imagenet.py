"""ImageNet's 1,000 classes, for matching folders and labels to a stock model's outputs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

CLASSES = 1000


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name).strip().lower()


@cache
def _known() -> tuple[list[str], dict[str, int]]:
    """A name for each output, and the output of every spelling that has only one."""
    from timm.data import ImageNetInfo  # It takes seconds.

    info: Any = ImageNetInfo()
    texts = [info.index_to_description(index) for index in range(CLASSES)]
    firsts = Counter(text.split(",")[0] for text in texts)
    names, spellings, others = [], defaultdict(set), defaultdict(set)
    for index, (synset, text) in enumerate(zip(info.label_names(), texts, strict=True)):
        first = text.split(",")[0]
        names.append(first if firsts[first] == 1 else f"{first} {synset}")
        for spelling in (synset, text, first, f"{synset} {first}", names[-1]):
            spellings[plain_name(spelling)].add(index)
        for synonym in text.split(","):
            others[plain_name(synonym)].add(index)
    return names, {
        text: min(found) for text, found in (others | spellings).items() if len(found) == 1
    }


def imagenet_names() -> list[str]:
    return _known()[0]


def imagenet_outputs(labels: Iterable[str]) -> dict[str, int]:
    """Of those labels that are a synset, such as n01440764, or one class's name."""
    return {
        label: _known()[1][plain_name(label)]
        for label in labels
        if plain_name(label) in _known()[1]
    }
