"""Choosing the layers of a user's model whose neurons count."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from torch import Tensor, nn

from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.axes import channel_axis
from fuzzgan.classifiers.early import early_channel_axis
from fuzzgan.classifiers.opaque import require_insides
from fuzzgan.classifiers.trace import WEIGHTED, Call
from fuzzgan.classifiers.white_box import Tap
from fuzzgan.core.errors import FuzzGANError, some

NOT_ACTIVATIONS = (nn.MultiheadAttention, nn.Softmax, nn.LogSoftmax)
# From the calls up to a layer's, its batch axis and the image's size, to its channel axis.
AxisRule = Callable[[list[Call], int, tuple[int, int]], int]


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


def _taps(network: Adapter, probe: Tensor, axis_of: AxisRule) -> tuple[list[Call], dict[int, Tap]]:
    """By their place among the calls. A module that is called twice is a#1 and a#2."""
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
            axis_of(calls[: place + 1], grown[0], network.preprocessing.size),
            call.overwritten,
        )
    return calls, taps


def find_layers(network: Adapter, probe: Tensor, wanted: Sequence[str] | None) -> list[Tap | str]:
    """`wanted` are modules' names or patterns. By default, only layers that feed the head count."""
    if wanted and list(wanted) != ["logits"]:
        require_insides(network.model, "--layers", "neurons")
    calls, taps = _taps(network, probe, channel_axis)
    places = set[int]()
    if not wanted:
        feeding = network.calls_feeding(probe[[0, 0]])
        used = [p for p, c in enumerate(calls) if not feeding or (c.name, c.number) in feeding]
        places = {used[p] for p in _default([calls[p] for p in used], network.classes)} & {*taps}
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


def stored_layers(
    network: Adapter, probe: Tensor, names: Sequence[str], axes: Sequence[int] | None
) -> list[Tap | str] | None:
    """As a run or suite counted them, or None if the model lacks one. `names` end in "logits"."""
    taps = {tap.name: tap for tap in _taps(network, probe, early_channel_axis)[1].values()}
    if not taps.keys() >= {*names[:-1]}:
        return None
    found = [taps[name] for name in names[:-1]]
    if axes is not None:
        found = [replace(tap, channel_axis=axis) for tap, axis in zip(found, axes, strict=True)]
    return [*found, "logits"]
