"""Table V: the inception score, with ImageNet's Inception v3."""

from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from tqdm import tqdm

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import Count, Section
from fuzzgan.data.images import to_float
from fuzzgan.networks.backbone import pretrained_file

INPUT_SIZE = 299
BATCH_SIZE = 4


class InceptionSettings(Section):
    enabled: bool
    weights: str
    images: Count


def inception_score(probabilities: Tensor) -> float:
    """exp(mean KL(p(y|x) || p(y))), over one split."""
    p = probabilities.double()
    return (p.xlogy(p) - p.xlogy(p.mean(0))).sum(1).mean().exp().item()


def load_inception(weights: str, root: Path, compute: Compute) -> nn.Module:
    # It takes seconds to import, and a run with the score turned off does not need it.
    from torchvision.models import inception_v3

    remedy = (
        "In params.yaml, either set inception_score.weights to the path of a local "
        ".safetensors file, or set inception_score.enabled to false."
    )
    network = inception_v3(aux_logits=False, init_weights=False)
    path = pretrained_file(weights, root, remedy)
    try:
        state = load_file(path)
        network.load_state_dict({k: v for k, v in state.items() if not k.startswith("AuxLogits.")})
    except (OSError, SafetensorError, RuntimeError) as error:
        raise FuzzGANError(f"{path} holds no Inception v3: {error}\n{remedy}") from error
    placed: nn.Module = compute.place(network.eval())
    return placed


@torch.no_grad()
def class_probabilities(network: nn.Module, pixels: Tensor, device: torch.device) -> Tensor:
    results = []
    for batch in tqdm(pixels.split(BATCH_SIZE), "inception", mininterval=1):
        images = F.interpolate(to_float(batch, device) * 2 - 1, INPUT_SIZE, mode="bilinear")
        images = images.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
        results.append(network(images).softmax(1).cpu())
    return torch.cat(results)
