"""Training steps a second, in plain float32 and with each speed-up added. Needs no data set."""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial

import torch

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.core.compute import Compute
from fuzzgan.core.devices import set_up
from fuzzgan.core.errors import guarded
from fuzzgan.core.settings import BUDGETS, CudaSettings, general_settings, read_params
from fuzzgan.data.images import Dataset, Images
from fuzzgan.networks.peers import Peer
from fuzzgan.networks.targets import build_target
from fuzzgan.networks.weights import build
from fuzzgan.oracle.distances import Radii
from fuzzgan.oracle.networks import Referee
from fuzzgan.paper.method import train_paper
from fuzzgan.paper.params import Experiment, check_params
from fuzzgan.report.markdown import table
from fuzzgan.searches.gan.adversary import build_gan
from fuzzgan.searches.refereed.aim import Aim
from fuzzgan.searches.refereed.training import train_refereed
from stages.runner import PARAMS

SHAPES = {"mnist": ((1, 28, 28), 10), "lsun": ((3, 64, 64), 4)}
SPEED_UPS = ("data_on_device", "mixed_precision", "graphs")
# The whole training is timed only if it should end within this.
MAX_WHOLE_SECONDS = 180


def _noise(subject: str, count: int) -> Dataset:
    shape, classes = SHAPES[subject]
    pixels = torch.randint(256, (count, *shape), dtype=torch.uint8)
    images = Images(pixels, torch.arange(count) % classes)
    return Dataset([str(label) for label in range(classes)], images, images, images)


def _target(data: Dataset, settings: Experiment, compute: Compute) -> WhiteBox:
    network = build_target(data, settings.target, compute).eval().requires_grad_(False)
    return WhiteBox(network, network.layers, data.shape).for_training(compute)


def _paper(
    subject: str, settings: Experiment, compute: Compute, steps: int, epochs: int = 1
) -> float:
    """Seconds. Every training ends by reading its losses, which waits for the GPU."""
    data = _noise(subject, steps * settings.paper.batch_size)
    target, warm = _target(data, settings, compute), build_gan(data, settings.gan, compute)
    paper = settings.paper.model_copy(update={"epochs": epochs})
    started = time.perf_counter()
    train_paper(data, target, warm, settings.gan, paper, compute)
    return time.perf_counter() - started


def _refereed(settings: Experiment, compute: Compute, steps: int) -> float:
    data = _noise("mnist", 1000)
    sizes = {"shape": data.shape, "classes": len(data.classes), "width": settings.referee.width}
    referee, warm = build(Referee, compute, **sizes), build_gan(data, settings.gan, compute)
    for network in (referee, warm[0]):
        network.eval().requires_grad_(False)
    shortened = settings.refereed.model_copy(update={"steps": steps})
    aim = Aim(_target(data, settings, compute), shortened, [])
    plans = shortened.stand_ins.networks if shortened.stand_ins else []
    subject = {"shape": data.shape, "classes": len(data.classes), "mean": 0, "std": 1}
    peers = [build(Peer, compute, plan=plan, **subject).requires_grad_(False) for plan in plans]
    started = time.perf_counter()
    train_refereed(data, aim, referee, warm, Radii(1, 1), compute, peers)
    return time.perf_counter() - started


def _rate(run: Callable[[int], float], steps: int) -> float:
    """A long run less a short one, which leaves out setting up and recording graphs."""
    run(steps // 4)
    return 3 * steps / (run(4 * steps) - run(steps))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--budget", choices=BUDGETS, default="full")
    parser.add_argument("--steps", type=int, default=80, help="of the short run")
    arguments = parser.parse_args()
    changes = {"subjects": list(SHAPES), "budget": arguments.budget, "device": arguments.device}
    params = read_params(PARAMS) | changes
    subjects, general = check_params(params), general_settings(params)
    computes = {}
    for count, name in enumerate(["plain float32", *(f"+ {name}" for name in SPEED_UPS)]):
        cuda = CudaSettings(**{key: key in SPEED_UPS[:count] for key in SPEED_UPS})
        computes[name] = set_up(general.model_copy(update={"cuda": cuda}))
    mnist = subjects["mnist"]
    jobs: dict[str, Callable[[Compute, int], float]] = {
        "MNIST, paper": partial(_paper, "mnist", mnist),
        "MNIST, refereed": partial(_refereed, mnist),
        "LSUN, paper": partial(_paper, "lsun", subjects["lsun"]),
    }
    rates = {
        job: [_rate(partial(run, compute), arguments.steps) for compute in computes.values()]
        for job, run in jobs.items()
    }
    rows = ([job, *(f"{r:.1f} ({r / row[0]:.1f}×)" for r in row)] for job, row in rates.items())
    print(table(["Steps a second", *computes], rows))
    rate, name = max(zip(rates["MNIST, paper"], computes, strict=True))
    per_epoch, epochs = (mnist.split.train or 60_000) // mnist.paper.batch_size, mnist.paper.epochs
    seconds, how = epochs * per_epoch / rate, "projected"
    if seconds <= MAX_WHOLE_SECONDS:
        seconds, how = _paper("mnist", mnist, computes[name], per_epoch, epochs), "measured"
    print(f"\nMNIST's {epochs} epochs, {name}: {seconds:.0f} s, {how}.")


if __name__ == "__main__":
    guarded(main)
