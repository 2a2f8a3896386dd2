"""Training the `refereed` method: the clean generator is left alone, and only the edit learns."""

from functools import partial

from torch import Tensor, nn

from fuzzgan.core.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.networks.weights import build
from fuzzgan.oracle.networks import look
from fuzzgan.searches.gan.adversary import discriminate
from fuzzgan.searches.gan.discriminator import Discriminator
from fuzzgan.searches.gan.equations import fooling_loss, real_loss
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.hinges import referee_hinge, spread_hinge
from fuzzgan.searches.refereed.aim import Aim
from fuzzgan.searches.refereed.editor import Editor
from fuzzgan.searches.refereed.search import draw_clean
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.descent import GAN_BETAS, Descent, rise_and_fall
from fuzzgan.training.loop import Schedule, train


def train_refereed(
    data: Dataset,
    aim: Aim,
    referee: nn.Module,
    warm: tuple[Generator, Discriminator] | None,
    distinct_radius: float,
    compute: Compute,
) -> tuple[Editor, Curves]:
    """Without a `warm` start, the edit practises on real images, and has no discriminator."""
    target, settings = aim.target, aim.settings
    editor = build(
        Editor,
        compute,
        shape=data.shape,
        classes=target.classes,
        neurons=target.neurons,
        **settings.edit.model_dump(),
    )
    descend_editor = Descent(
        {editor: settings.learning_rate}, compute, max_norm=settings.max_gradient_norm
    )
    state: list[nn.Module | Descent] = [editor, descend_editor]
    if warm:
        generator, discriminator = warm
        descend_discriminator = Descent(
            {discriminator.train().requires_grad_(): settings.discriminator_learning_rate},
            compute,
            GAN_BETAS,
            paced=False,
        )
        state += [discriminator, descend_discriminator]

    def step(real: Tensor, classes: Tensor, discriminator_rests: int) -> dict[str, Tensor]:
        neurons = aim.neurons_to_practise(len(classes))
        cells = aim.any_cells(neurons)
        with compute.autocast():
            clean = draw_clean(generator, referee, classes, settings) if warm else real
            edited = aim.edit(editor, clean, classes, neurons, cells)
            referee_logits, points = look(referee, edited)
            realness = discriminator(edited, classes)[0] if warm else None
        seen = aim.observe(edited)
        terms = {
            "aim": aim.loss(seen, classes, neurons, cells).mean(),
            "referee": referee_hinge(referee_logits, classes, settings.referee_margin).mean(),
            **({} if realness is None else {"realism": fooling_loss(realness)}),
            "spread": spread_hinge(points, settings.spread_radii * distinct_radius).mean(),
        }
        loss = (
            terms["aim"]
            + settings.referee_weight * terms["referee"]
            + settings.realism_weight * terms.get("realism", 0)
            + settings.spread_weight * terms["spread"]
        )
        descend_editor(loss)
        if warm and not discriminator_rests:
            with compute.autocast():
                on_real, on_edited, _, _ = discriminate(discriminator, real, edited, classes)
            descend_discriminator(real_loss(on_real, on_edited))
        return terms | {"error_rate": (seen.logits.argmax(1) != classes).float().mean()}

    schedule = Schedule(
        Batches(data.train, settings.batch_size, compute),
        settings.steps,
        pace=partial(rise_and_fall, steps=settings.steps),
        phase=lambda number: number % settings.discriminator_every > 0,
    )
    curves = train("refereed", step, schedule, state, compute)
    return editor.eval(), curves
