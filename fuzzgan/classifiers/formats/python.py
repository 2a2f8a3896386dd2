"""file.py:name or package.module:name: a module, its builder, or a function that predicts."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from fuzzgan.classifiers.opaque import Opaque
from fuzzgan.classifiers.published import Published, publish
from fuzzgan.classifiers.settings import Request
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import to_pixels

_NEIGHBOURS: list[str] = []


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Two versions of a model may each have a file of one name. Neither may get the other's."""
    for name in _NEIGHBOURS:
        sys.modules.pop(name, None)
    _NEIGHBOURS.clear()
    # It stays on the path, for what the model imports as it runs.
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    known = set(sys.modules)
    try:
        yield
    finally:
        for name in sys.modules.keys() - known:
            file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
            if file.startswith(str(folder / name.partition(".")[0])):
                _NEIGHBOURS.append(name)


def _import(place: str, path: Path) -> Any:
    if not place.endswith(".py"):
        return importlib.import_module(place)
    if not path.is_file():
        raise FuzzGANError(f"There is no file {path}.")
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Not through the loader: its cache misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def python_object(spec: str, root: Path, use: Callable[[Any], Any] = lambda found: found) -> Any:
    """`use` runs while the object can still import its neighbours."""
    place, _, name = spec.rpartition(":")
    path = (root / Path(place).expanduser()).resolve()
    with _importing_from(path.parent if place.endswith(".py") else root.resolve()):
        return use(reduce(getattr, name.split("."), _import(place, path)))


def _takes_an_argument(function: Callable[..., Any]) -> bool:
    if isinstance(function, type):
        return False
    try:
        inspect.signature(function).bind()
    except TypeError:
        return True
    return False


def from_object(thing: Any) -> nn.Module:
    """A function that needs an argument predicts. One that needs none builds the model."""
    if callable(thing) and not isinstance(thing, nn.Module) and not _takes_an_argument(thing):
        thing = thing()
    if isinstance(thing, nn.Module):
        return thing
    if not callable(thing):
        raise FuzzGANError(
            f"The model should be an nn.Module or a function of images, not {type(thing).__name__}."
        )

    def call(images: Tensor) -> Any:
        return thing(to_pixels(images).permute(0, 2, 3, 1).contiguous().numpy())

    return publish(Opaque(call, None), Published(takes_pixels=True))


def from_python(request: Request) -> nn.Module | None:
    place, _, name = (spec := request.settings.model).rpartition(":")
    if not place or not name or name.endswith(".safetensors"):
        return None
    model: nn.Module = python_object(spec, request.root, from_object)
    return model
