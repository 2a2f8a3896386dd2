"""Every training of the project, cut to about 8 steps. Each gives its networks, then its curves."""

from pathlib import Path

from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.networks.peers import Peer
from fuzzgan.networks.targets import build_target
from fuzzgan.networks.weights import build, fingerprint
from fuzzgan.oracle.distances import Radii
from fuzzgan.oracle.training import build_judge, train_judge
from fuzzgan.paper.method import train_paper
from fuzzgan.searches.gan.adversary import build_gan
from fuzzgan.searches.gan.warm_start import warm_start
from fuzzgan.searches.refereed.aim import Aim
from fuzzgan.searches.refereed.training import train_refereed
from fuzzgan.training.classifier import train_classifier

TRAININGS = ("classifier", "judge", "warm", "paper", "refereed")


def edited(settings, **changes):
    return settings.model_copy(update=changes)


def frozen(*networks):
    return tuple(network.eval().requires_grad_(False) for network in networks)


def outcome(result):
    *networks, curves = result
    return [fingerprint(network) for network in networks], curves


def trainers_for(data, settings, target=None, steps=8):
    """For either subject's settings."""
    images = data.train[:32]
    data = type(data)(data.classes, images, data.validation, data.test)
    epochs = {"epochs": steps // 2, "batch_size": 16}

    def target_on(compute):
        (network,) = frozen(build_target(data, settings.target, compute))
        return target or WhiteBox(network, network.layers, data.shape)

    def judge_on(name, compute):
        return build_judge(name, data, getattr(settings, name), Path(), compute)

    def classifier(compute):
        network, chosen = (
            build_target(data, settings.target, compute),
            edited(settings.retrain, **epochs),
        )
        return network, train_classifier("", network, images, chosen, compute, data.test[:1])

    def judge(compute):
        network = judge_on("auditor", compute)
        return network, train_judge(
            "", network, data, edited(settings.auditor, steps=steps), compute
        )

    def warm(compute):
        chosen = edited(
            settings.warm_start, autoencoder_steps=steps // 4, adversarial_steps=steps * 3 // 4
        )
        return warm_start(data, settings.gan, chosen, compute)

    def paper(compute, snapshots=None):
        start, chosen = build_gan(data, settings.gan, compute), edited(settings.paper, **epochs)
        return train_paper(
            data, target_on(compute), start, settings.gan, chosen, compute, snapshots
        )

    def refereed(compute):
        referee, *start = frozen(
            judge_on("referee", compute), *build_gan(data, settings.gan, compute)
        )
        aim = Aim(target_on(compute), edited(settings.refereed, steps=steps), ["conv1:0"])
        peer = build(Peer, compute, plan="strided", shape=data.shape, classes=3, mean=0, std=1)
        return train_refereed(data, aim, referee, start, Radii(2, 3), compute, frozen(peer))

    return dict(zip(TRAININGS, (classifier, judge, warm, paper, refereed), strict=True))
