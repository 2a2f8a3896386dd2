"""Training the `refereed` method: the clean generator is left alone, and only the edit learns."""

import torch.nn.functional as F
from torch import Tensor, nn

from fuzzgan.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.networks.discriminator import Discriminator
from fuzzgan.networks.editor import Editor
from fuzzgan.networks.generator import Generator
from fuzzgan.networks.weights import build
from fuzzgan.training.adversary import discriminate
from fuzzgan.training.aim import Aim
from fuzzgan.training.equations import real_loss
from fuzzgan.training.hinges import referee_hinge, spread_hinge
from fuzzgan.training.loop import Curves, train
from fuzzgan.training.steps import GAN_BETAS, Batches, adam, descend, rise_and_fall


def train_refereed(
    data: Dataset,
    aim: Aim,
    referee: nn.Module,
    warm: tuple[Generator, Discriminator],
    distinct_radius: float,
    compute: Compute,
) -> tuple[Editor, Curves]:
    generator, discriminator = warm
    target, settings = aim.target, aim.settings
    editor = build(
        Editor,
        compute,
        shape=data.shape,
        classes=target.classes,
        neurons=target.neurons,
        **settings.edit.model_dump(),
    )
    batches = Batches(data.train, settings.batch_size, compute)
    editor_optimizer = adam(editor.parameters())
    discriminator_optimizer = adam(discriminator.train().requires_grad_().parameters(), GAN_BETAS)

    def step(number: int) -> dict[str, Tensor]:
        real, classes = batches[number]
        neurons = aim.neurons_to_practise(len(classes))
        with compute.autocast():
            clean = generator(settings.noise_scale * generator.noise(classes), classes)
            edited = editor(clean, classes, neurons, aim)
            referee_logits, realness = referee(edited), discriminator(edited, classes)[0]
        seen = target.observe(edited)
        terms = {
            "aim": aim.loss(seen, classes, neurons).mean(),
            "referee": referee_hinge(referee_logits, classes, settings.referee_margin).mean(),
            "realism": F.softplus(-realness).mean(),
            "spread": spread_hinge(edited, settings.spread_radii * distinct_radius).mean(),
        }
        loss = (
            terms["aim"]
            + settings.referee_weight * terms["referee"]
            + settings.realism_weight * terms["realism"]
            + settings.spread_weight * terms["spread"]
        )
        rate = settings.learning_rate * rise_and_fall(number, settings.steps)
        descend(editor_optimizer, loss, rate, settings.max_gradient_norm)
        if number % settings.discriminator_every == 0:
            with compute.autocast():
                on_real, on_edited, _, _ = discriminate(discriminator, real, edited, classes)
            loss = real_loss(on_real, on_edited)
            descend(discriminator_optimizer, loss, settings.discriminator_learning_rate)
        return terms | {"error_rate": (seen.logits.argmax(1) != classes).float().mean()}

    state = (editor, discriminator, editor_optimizer, discriminator_optimizer)
    curves = train("refereed", step, settings.steps, state, compute)
    return editor.eval(), curves
