"""model.pt2, from torch.export."""

import torch
from torch import nn

from fuzzgan.classifiers.opaque import UNLIMITED, from_graph
from fuzzgan.classifiers.settings import Request
from fuzzgan.core.errors import FuzzGANError


def from_export(request: Request) -> nn.Module | None:
    if not (file := request.whole_file(".pt2")):
        return None
    from torch.export.passes import move_to_device_pass  # It takes seconds.
    from torch.utils._pytree import tree_unflatten

    program = move_to_device_pass(torch.export.load(file), request.device)
    if len(names := program.graph_signature.user_inputs) != 1:
        raise FuzzGANError(f"{file} has {len(names)} inputs. It should take images alone.")
    (example,) = (node.meta["val"] for node in program.graph.nodes if node.name == names[0])
    shape, module = (
        [side if type(side) is int else None for side in example.shape],
        program.module(),
    )
    if shape[0]:
        batches = shape[0], shape[0]
    else:
        allowed = program.range_constraints[example.shape[0].node.expr]
        batches = max(int(allowed.lower), 1), int(min(allowed.upper, UNLIMITED))

    @torch.no_grad()
    def call(images: torch.Tensor) -> object:
        arguments, options = tree_unflatten([images.to(request.device)], program.call_spec.in_spec)
        return module(*arguments, **options)

    return from_graph(call, file.read_bytes(), shape, example.dtype, batches)
