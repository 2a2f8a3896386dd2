"""Which axis of a layer's output holds its channels: the first after the batch, or the last."""

from math import log

from torch import nn

from fuzzgan.classifiers.trace import WEIGHTED, Call

CHANNELS_FIRST = (
    *(nn.modules.batchnorm._NormBase, nn.GroupNorm),
    *(nn.MaxPool2d, nn.AvgPool2d, nn.AdaptiveAvgPool2d, nn.AdaptiveMaxPool2d),
)


def _weighted_axis(call: Call) -> int:
    """A subclass may permute its output, so the size has the last word."""
    last, shape = call.value.ndim - 1, call.value.shape
    if isinstance(call.module, nn.Linear):
        return last if shape[last] == call.module.out_features else min(1, last)
    return 1 if last and shape[1] == call.module.out_channels else last


def _places(call: Call, axis: int) -> list[int]:
    return [size for each, size in enumerate(call.value.shape) if each not in (0, axis)]


def channel_axis(calls: list[Call], batch_axis: int, size: tuple[int, int]) -> int:
    """For the last of `calls`. Most modules do not say, so the last weighted one is the guide."""
    call, last = calls[-1], calls[-1].value.ndim - 1
    if batch_axis or last == 1:
        return last
    if isinstance(call.module, WEIGHTED):
        return _weighted_axis(call)
    if isinstance(call.module, CHANNELS_FIRST) and type(call.module).__module__.startswith(
        "torch."
    ):
        return 1
    guide = next((c for c in reversed(calls) if isinstance(c.module, WEIGHTED)), None)

    def evidence(axis: int) -> tuple[float, ...]:
        places, votes, same_memory = _places(call, axis), 0, False
        if guide and guide.value.ndim > 1:
            own = _weighted_axis(guide)
            votes += call.value.shape[axis] == guide.value.shape[own]
            votes += 2 * (len(places) > 1 and places == _places(guide, own))
            same_memory = call.output.stride(axis) == guide.output.stride(own)
        if last == 3:  # A feature map has about the image's proportions.
            others = _places(call, 4 - axis)
            ours, theirs = (abs(log(h * size[1] / (w * size[0]))) for h, w in (places, others))
            votes += ours < theirs
        return votes, same_memory

    return max((last, 1) if last == 2 else (1, last), key=evidence)
