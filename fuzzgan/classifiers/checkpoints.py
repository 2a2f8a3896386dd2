"""Reading a file of weights without running any code that it holds."""

import pickle
import sys
import zipfile
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.files import read_json

TORCHSCRIPT = (
    "is TorchScript, which PyTorch no longer loads. Give the model's code with its state_dict, or "
    "convert it: torch.export.save(torch.export.export(model, (images,)), 'model.pt2'). If you "
    "have only this file, use PyTorch 2.11: torch.onnx.export(torch.jit.load(FILE), (images,), "
    "'model.onnx', dynamo=False)."
)
SAVE_AGAIN = "Save it again with torch.save(model.state_dict(), ...)."
# What `save_pretrained` writes.
FOLDER_FILES = ("model.safetensors", "pytorch_model.bin")
DATA_PACKAGES = (
    *("argparse", "array", "collections", "datetime", "decimal", "fractions", "numpy", "pandas"),
    *("pathlib", "pytz", "re", "time", "types", "typing", "uuid", "zoneinfo"),
)
DATA_BUILTINS = (
    *("bool", "bytes", "dict", "float", "frozenset", "int", "list", "long", "object", "range"),
    *("slice", "str", "tuple"),
)
# PyTorch cannot list the names in its oldest format, so these are expected there.
USUAL_NAMES = (
    *("argparse.Namespace", "collections.defaultdict", "datetime.date", "datetime.datetime"),
    *("builtins.dict", "builtins.list", "numpy.dtype", "numpy.ndarray", "pathlib.PosixPath"),
    *(f"numpy.{c}.multiarray.{f}" for c in ("core", "_core") for f in ("scalar", "_reconstruct")),
)


def is_torchscript(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(name.endswith("/constants.pkl") for name in archive.namelist())


def _is_data(name: str, beside: list[str]) -> bool:
    """A value, or an object such as a script's settings. Any other name is there to be run."""
    package, last = name.partition(".")[0], name.rpartition(".")[2]
    if package == "builtins":  # A time zone is saved as a call of getattr.
        return last in DATA_BUILTINS or (last == "getattr" and "zoneinfo.ZoneInfo" in beside)
    # A pickle calls subprocess by its name in Python 2.
    is_standard = package in sys.stdlib_module_names or package == "commands"
    is_class = last.lstrip("_")[:1].isupper() and not is_standard
    return package in DATA_PACKAGES or is_class or name.startswith("torch.nn.functional.")


def _stand_in(name: str, container: type | None) -> type:
    """It is built in place of the named thing, so that is neither imported nor called."""
    if name.partition(".")[0] in (*DATA_PACKAGES, "builtins"):
        container = (
            OrderedDict if name.endswith("dict") else list if name.endswith("deque") else None
        )

    class StandIn:
        def __new__(cls, *_: object) -> Any:
            if name == "builtins.getattr":
                return cls
            return container() if container else super().__new__(cls)

        def __setstate__(self, _: object) -> None:
            pass

    return StandIn


def _unpickled(path: Path) -> Any:
    names = list(USUAL_NAMES)
    if zipfile.is_zipfile(path):
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    if code := [name for name in names if not _is_data(name, names)]:
        raise pickle.UnpicklingError(f"it names {some(sorted(code), 3)}")

    def load(container: type | None) -> Any:
        with torch.serialization.safe_globals([(_stand_in(n, container), n) for n in names]):
            return torch.load(path, map_location="cpu", weights_only=True)

    # A script's own class may be a dict or a list, and PyTorch fills only the real ones.
    for container in (None, OrderedDict):
        with suppress(pickle.UnpicklingError, TypeError):
            return load(container)
    return load(list)


def _read_folder(folder: Path) -> Any:
    for name in FOLDER_FILES:
        if (folder / name).is_file():
            return read_checkpoint(folder / name)
        if (index := folder / f"{name}.index.json").is_file():
            shards = (folder / file for file in {*read_json(index)["weight_map"].values()})
            return {k: v for shard in shards for k, v in read_checkpoint(shard).items()}
    raise FuzzGANError(f"{folder} is a folder with no {' or '.join(FOLDER_FILES)} in it.")


def read_checkpoint(path: Path) -> Any:
    """Its tensors and containers. Whatever else it holds comes as an empty object."""
    if is_torchscript(path):
        raise FuzzGANError(f"{path} {TORCHSCRIPT}")
    try:
        if path.is_dir():
            return _read_folder(path)
        return load_file(path) if path.suffix.lower() == ".safetensors" else _unpickled(path)
    except pickle.UnpicklingError as error:
        reason = str(error) if str(error).startswith("it names") else "PyTorch refuses it"
        if zipfile.is_zipfile(path) and "Unsupported operand" in str(error):
            reason = "PyTorch can check only its default pickle_protocol, 2"
        raise FuzzGANError(
            f"{path} is not plain weights, and loading it could run code: {reason}. {SAVE_AGAIN}"
        ) from error
    except (OSError, EOFError, RuntimeError, LookupError, ValueError, SafetensorError) as error:
        raise FuzzGANError(f"Cannot read the weights {path}: {error}") from error
