"""How a model was read for runs and suites that store no head and no axes. They keep that."""

from dataclasses import replace

from torch import nn

from fuzzgan.classifiers.heads import MAIN_NAMES
from fuzzgan.classifiers.outputs import Head
from fuzzgan.classifiers.trace import WEIGHTED, Call


def early_head(heads: list[Head], classes: int) -> Head:
    """The first of the likeliest. One sigmoid a class was taken for a logit."""

    def merit(head: Head) -> tuple[bool, ...]:
        key = next((word for word in head.name.split(".")[::-1] if not word.isdecimal()), "")
        return head.classes == classes, key in MAIN_NAMES, "aux" not in key

    head = max(heads, key=merit)
    return replace(head, kind="logits", source=None) if head.kind == "sigmoids" else head


def early_channel_axis(calls: list[Call], batch_axis: int, _size: tuple[int, int]) -> int:
    shape = calls[-1].value.shape
    for earlier in reversed(calls):
        if isinstance(earlier.module, WEIGHTED) and earlier.value.ndim == len(shape):
            axis = len(shape) - 1 if isinstance(earlier.module, nn.Linear) else 1
            if axis != batch_axis and earlier.value.shape[axis] == shape[axis]:
                return axis
            break
    return 1 if len(shape) == 4 else len(shape) - 1
