"""Finding a model's weights in a checkpoint, and putting them into the model."""

import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.checkpoints import SAVE_AGAIN, read_checkpoint
from fuzzgan.core.errors import FuzzGANError, some

State = dict[str, Tensor]
# Where a checkpoint holds several sets of weights, these are the model's own.
USUAL_KEYS = ("state_dict", "model_state_dict", "model", "model_state", "net")


@dataclass(frozen=True)
class Weights:
    """`key` is their place in the checkpoint. The sets at `others` might be meant instead."""

    state: State
    key: str
    others: list[str]


def _states(content: Any, key: str = "") -> Iterator[tuple[str, State]]:
    if isinstance(content, Mapping):
        tensors = {k: v for k, v in content.items() if isinstance(k, str) and torch.is_tensor(v)}
        if tensors:
            yield key, tensors
        for inner, value in content.items():
            yield from _states(value, f"{key}.{inner}".lstrip("."))
    elif isinstance(content, list | tuple):
        for number, value in enumerate(content):
            yield from _states(value, f"{key}[{number}]")


def _sets_in(content: Any, path: Path, wanted: list[str]) -> dict[str, State]:
    """By their place, and without any prefix such as "module."."""
    found, first = {}, wanted[0] if wanted else ""
    for key, saved in _states(content):
        state = {name.replace("_orig_mod.", ""): value for name, value in saved.items()}
        prefixes = {n.removesuffix(first) for n in state if f".{n}".endswith(f".{first}")}
        for prefix in sorted(prefixes or {""}):
            part = {n.removeprefix(prefix): v for n, v in state.items() if n.startswith(prefix)}
            found[f"{key}.{prefix}".strip(".")] = part
    if not found:
        raise FuzzGANError(
            f"{path} holds no state dict. If it is a whole pickled model, loading it could run "
            f"code. {SAVE_AGAIN}"
        )
    return found


def read_state(path: Path, model: nn.Module, key: str | None, usual_key: str | None) -> Weights:
    """The set that has `model`'s names. Among several: `key`, `usual_key`, or the plain one."""
    found = _sets_in(content := read_checkpoint(path), path, list(model.state_dict()))
    # An average of weights often leaves out the buffers.
    wanted = dict(model.named_parameters()).keys() or model.state_dict().keys()
    shared = {place: len(state.keys() & wanted) for place, state in found.items()}
    best = [place for place in found if shared[place] == max(shared.values())]
    plain = [p for p in best if all(word in (*USUAL_KEYS, "module") for word in p.split("."))]
    chosen = [p for p in best if p == usual_key] or plain or best
    if key is not None:
        chosen = [key] if key in found else [p for p in best if f".{key}." in f".{p}."]
        if not chosen:
            raise FuzzGANError(
                f"{path} has no weights under {key!r}. "
                + (f"It has: {some(best)}" if any(best) else "It holds one set only.")
            )
    if len(chosen) > 1 and shared[chosen[0]]:
        raise FuzzGANError(
            f"{path} holds several sets of weights: {some(best)}. Choose one with --weights-key."
        )
    others = [place for place in best if place != chosen[0] and shared[place]]
    own_buffers = dict(model.named_buffers())
    buffers = {n: v for place in others for n, v in found[place].items() if n in own_buffers}
    if isinstance(content, Mapping) and chosen[0]:
        averages = (str(name) for name in content if re.search(r"(^|_)(ema|swa)(_|$)", str(name)))
        others += [
            f"{n} (no state dict)" for n in averages if not any(p.startswith(n) for p in best)
        ]
    return Weights(buffers | found[chosen[0]], chosen[0], others)


def _from_transformers(model: nn.Module, state: State) -> State | None:
    """`save_pretrained` renames and may split weights, and only `from_pretrained` undoes that."""
    for name, inner in model.named_modules():
        if hasattr(kind := type(inner), "from_pretrained") and hasattr(inner, "config"):
            with suppress(RuntimeError, TypeError, ValueError):  # They are another model's.
                loaded, report = kind.from_pretrained(
                    None, config=deepcopy(inner.config), state_dict=state, output_loading_info=True
                )
                if not any(report.values()):
                    return dict(loaded.state_dict(prefix=name and f"{name}."))
    return None


def _load(model: nn.Module, state: State, path: Path) -> None:
    # Some modules ask for their version. Old files have no counters for batch normalisation.
    own = model.state_dict()
    counters = {name: own[name] for name in own if name.endswith(".num_batches_tracked")}
    versioned = OrderedDict(counters | state)
    vars(versioned).update(vars(own))
    try:
        outcome = model.load_state_dict(versioned, strict=False)
    except RuntimeError as error:
        reason = str(error).splitlines()[1].strip()
        raise FuzzGANError(f"The weights {path} do not fit the model: {reason}") from error
    # safetensors stores tied weights under one of their names.
    own = model.state_dict()
    loaded = {own[name].data_ptr() for name in state.keys() & own.keys()}
    missing = [name for name in outcome.missing_keys if own[name].data_ptr() not in loaded]
    if missing or outcome.unexpected_keys:
        raise FuzzGANError(
            f"The weights {path} do not fit the model. They lack: {some(missing, 4) or 'nothing'}. "
            f"The model lacks: {some(outcome.unexpected_keys, 4) or 'nothing'}."
        )


def load_state(model: nn.Module, state: State, path: Path) -> None:
    if not state.keys() <= model.state_dict().keys():
        state = _from_transformers(model, state) or state
    _load(model, state, path)
