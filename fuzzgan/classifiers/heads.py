"""Choosing among the heads of a model that gives several."""

import re
from collections.abc import Sequence

from fuzzgan.classifiers.outputs import Head
from fuzzgan.core.errors import FuzzGANError, some

MAIN_NAMES = ("logits", "logit", "out", "output", "scores", "probs", "probabilities")


def _is_main(head: Head) -> bool:
    return head.name.rpartition(".")[2] in MAIN_NAMES


def likely_heads(heads: Sequence[Head], classes: Sequence[int], name: str | None) -> list[Head]:
    """The one that has the `name`, or those that their size leaves in doubt.

    `classes` are the sizes that would suit, the best first.
    """
    if name is not None:
        if named := [head for head in heads if head.name == name]:
            return named
        if len(heads) == 1:
            raise FuzzGANError(f"The model has one output, so leave out --output {name}.")
        raise FuzzGANError(f"The model has no output {name}. It has: {some(h.name for h in heads)}")
    sized = ([head for head in heads if head.classes == count] for count in classes)
    left = next(filter(None, sized), list(heads))
    return [head for head in left if not head.repeats] or left


def best_named(heads: Sequence[Head]) -> list[Head]:
    left = [head for head in heads if not re.search("aux", head.name, re.IGNORECASE)] or [*heads]
    return [head for head in left if _is_main(head)] or left


def only_head(heads: Sequence[Head]) -> Head:
    """Where there are no labels to try them on."""
    if len(named := best_named(heads)) > 1:
        raise undecided(named)
    return named[0]


def undecided(heads: Sequence[Head], detail: str = "") -> FuzzGANError:
    return FuzzGANError(
        f"The model gives {len(heads)} outputs that could be its scores{detail}. Say which you "
        f"use: {' or '.join(f'--output {head.name}' for head in heads[:8])}"
    )
