"""Choosing the layers of a user's model whose neurons count."""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase

from torch import Tensor, nn

from fuzzgan.errors import FuzzGANError, some
from fuzzgan.target.adapter import Adapter
from fuzzgan.target.model import Tap
from fuzzgan.target.trace import WEIGHTED, Call

NOT_ACTIVATIONS = (nn.MultiheadAttention, nn.Softmax, nn.LogSoftmax)


def _is_activation(module: nn.Module) -> bool:
    """torch, timm and transformers each keep theirs in a file of that name."""
    homes = (kind.__module__.rpartition(".")[2] for kind in type(module).__mro__)
    is_one = any(home.startswith("activation") for home in homes)
    return is_one and not isinstance(module, NOT_ACTIVATIONS)


def _default(calls: list[Call], classes: int) -> list[int]:
    """Each activation; and each convolution or dense layer that none follows, after its norm."""
    chosen: list[int] = []
    bare: list[int] = []
    for place, call in enumerate(calls):
        if isinstance(call.module, WEIGHTED):
            bare.append(place)
        elif _is_activation(call.module):
            chosen += [p for p in bare if calls[p].value.shape != call.value.shape] + [place]
            bare = []
        elif bare and "Norm" in type(call.module).__name__ and call.input is calls[bare[-1]].output:
            bare[-1] = place
    chosen += bare
    # The last of them are the logits, which are always a layer.
    weighted = [place for place, call in enumerate(calls) if isinstance(call.module, WEIGHTED)]
    if weighted and max(calls[weighted[-1]].value[0].numel(), 2) == classes:
        return [place for place in chosen if place < weighted[-1]]
    return chosen


def _channel_axis(calls: list[Call], place: int, batch_axis: int) -> int:
    """Where the last convolution or dense layer put its channels, if they are still there."""
    shape = calls[place].value.shape
    for earlier in reversed(calls[: place + 1]):
        if isinstance(earlier.module, WEIGHTED) and earlier.value.ndim == len(shape):
            axis = len(shape) - 1 if isinstance(earlier.module, nn.Linear) else 1
            if axis != batch_axis and earlier.value.shape[axis] == shape[axis]:
                return axis
            break
    return 1 if len(shape) == 4 else len(shape) - 1


def find_layers(network: Adapter, probe: Tensor, wanted: Sequence[str] | None) -> list[Tap | str]:
    """`wanted` are modules' names or patterns. A module that is called twice is a#1 and a#2."""
    calls, more = (network.trace(probe[[0] * count])[0] for count in (2, 3))
    if [call.name for call in calls] != [call.name for call in more]:
        raise FuzzGANError("The model calls other modules for another batch size.")
    counts, taps = Counter(call.name for call in calls), {}
    for place, (call, other) in enumerate(zip(calls, more, strict=True)):
        sizes = zip(call.value.shape, other.value.shape, strict=False)
        grown = [axis for axis, (two, three) in enumerate(sizes) if two != three]
        if len(grown) != 1 or grown[0] == call.value.ndim - 1:
            continue  # It does not depend on the image, or has no channels.
        numbered = counts[call.name] > 1 or call.name in ("logits", "softmax")
        taps[place] = Tap(
            f"{call.name}#{call.number + 1}" if numbered else call.name,
            call.module,
            call.number,
            grown[0],
            _channel_axis(calls, place, grown[0]),
            call.overwritten,
        )
    places = set() if wanted else {*_default(calls, network.classes)} & taps.keys()
    for pattern in wanted or ():
        matching = {
            place
            for place, tap in taps.items()
            if fnmatchcase(tap.name, pattern) or fnmatchcase(calls[place].name, pattern)
        }
        if not matching and pattern != "logits":
            known = some((tap.name for tap in taps.values()), 40)
            raise FuzzGANError(f"The model has no layer {pattern}. It has: {known}")
        places |= matching
    return [*(taps[place] for place in sorted(places)), "logits"]
