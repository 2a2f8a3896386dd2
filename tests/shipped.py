"""The frail model of tests/users.py, in each form that people ship."""

import warnings
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from tests import models
from tests.users import SHAPE

SERVE = """
import os
import numpy as np
import onnxruntime
import torch

session, seen = onnxruntime.InferenceSession("bytes.onnx"), 0

def predict(batch):
    global seen
    assert (type(batch), batch.dtype, batch.shape[3]) == (np.ndarray, np.uint8, 3)
    if (seen := seen + len(batch)) > int(os.environ.get("LAST_IMAGE", 10**9)):
        raise ConnectionError("the service is down")
    (logits,) = session.run(None, {session.get_inputs()[0].name: batch})
    return torch.from_numpy(logits).softmax(1).tolist()

class Wrapped(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.session = onnxruntime.InferenceSession("free.onnx")

    def forward(self, x):
        name = self.session.get_inputs()[0].name
        return torch.from_numpy(self.session.run(None, {name: x.numpy()})[0])
"""


class FromBytes(nn.Module):
    def __init__(self, body):
        super().__init__()
        self.body = body

    def forward(self, x):
        return self.body((x.permute(0, 3, 1, 2).float() / 255 - 0.1) / 0.2)


def frail(file="frail.safetensors"):
    model = models.plain(3)
    model.load_state_dict(load_file(file))
    return model.eval()


def write_forms():
    """In the working folder."""
    from onnxruntime.quantization import quantize_dynamic

    model, floats = frail(), torch.zeros(5, 3, *SHAPE)
    pixels = torch.zeros(5, *SHAPE, 3, dtype=torch.uint8)
    free, few = ({0: torch.export.Dim("n", max=most)} for most in (None, 6))
    programs = {
        "fixed": torch.export.export(model, (floats,)),
        "free": torch.export.export(model, (floats,), dynamic_shapes=[free]),
        "few": torch.export.export(model, (floats,), dynamic_shapes=[few]),
        "bytes": torch.export.export(FromBytes(model).eval(), (pixels,), dynamic_shapes=[free]),
    }
    with warnings.catch_warnings(action="ignore"):
        for name, program in programs.items():
            torch.export.save(program, f"{name}.pt2")
            if name != "few":
                torch.onnx.export(program, f=f"{name}.onnx", verbose=False)
        quantize_dynamic("free.onnx", "int8.onnx")
    Path("serve.py").write_text(SERVE)
