"""Training small classifiers apart from the target."""

from typing import Annotated

from fuzzgan.core.compute import Compute
from fuzzgan.core.settings import one_of
from fuzzgan.data.images import Dataset, pixel_statistics
from fuzzgan.networks.peers import PLANS, Peer
from fuzzgan.networks.weights import build
from fuzzgan.training.classifier import ClassifierSettings, train_classifier


class PeerSettings(ClassifierSettings):
    networks: list[Annotated[str, one_of(PLANS)]]


def train_peers(role: str, data: Dataset, settings: PeerSettings, compute: Compute) -> list[Peer]:
    """Each has a random stream of its own, which no other `role` shares."""
    (mean, std), peers = pixel_statistics(data.train.pixels), []
    subject = {"shape": data.shape, "classes": len(data.classes), "mean": mean, "std": std}
    for number, plan in enumerate(settings.networks):
        own = compute.stream(name := f"{role}-{number}").part(name)
        train_classifier(
            f"{role} {plan}",
            peer := build(Peer, own, plan=plan, **subject),
            data.train,
            settings,
            own,
        )
        peers.append(peer.requires_grad_(False))
    return peers
