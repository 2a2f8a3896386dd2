"""model.onnx, through ONNX Runtime."""

import hashlib
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from fuzzgan.classifiers.opaque import UNLIMITED, from_graph
from fuzzgan.classifiers.settings import Request
from fuzzgan.core.errors import FuzzGANError, from_extra, some

TYPES = {"float": torch.float32, "double": torch.float64}


def _identity(file: Path) -> bytes:
    """With the files beside it that it names, where its weights may be."""
    digest = hashlib.sha256(graph := file.read_bytes())
    for other in sorted(file.parent.iterdir()) if b"\x08location" in graph else ():
        if other.is_file() and other != file and other.name.encode(errors="replace") in graph:
            with other.open("rb") as weights:
                digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.digest()


def from_onnx(request: Request) -> nn.Module | None:
    if not (file := request.whole_file(".onnx")):
        return None
    runtime = from_extra("onnxruntime", "onnx", "An ONNX model")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Between batches the cores change photos and run the oracle.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers: list[Any] = ["CPUExecutionProvider"]
    if (
        request.device.type == "cuda"
        and "CUDAExecutionProvider" in runtime.get_available_providers()
    ):
        on_gpu = {"device_id": request.device.index, "use_tf32": 0}
        providers.insert(0, ("CUDAExecutionProvider", on_gpu))
    session = runtime.InferenceSession(file, options, providers)
    if len(inputs := session.get_inputs()) != 1:
        raise FuzzGANError(
            f"{file} has {len(inputs)} inputs ({some(each.name for each in inputs)}). It should "
            "take images alone. Or supply the rest in a function, and give that as file.py:name."
        )
    (given,), names = inputs, [output.name for output in session.get_outputs()]
    shape = [side if isinstance(side, int) and side > 0 else None for side in given.shape]
    kind = given.type.removeprefix("tensor(").removesuffix(")")
    if not isinstance(dtype := TYPES.get(kind, getattr(torch, kind, None)), torch.dtype):
        raise FuzzGANError(f"The model's input is {kind}. It should be floats, or uint8 pixels.")

    def call(images: Tensor) -> dict[str, Any]:
        return dict(zip(names, session.run(names, {given.name: images.numpy()}), strict=True))

    batches = (shape[0], shape[0]) if shape and shape[0] else (1, UNLIMITED)
    return from_graph(call, _identity(file), shape, dtype, batches)
