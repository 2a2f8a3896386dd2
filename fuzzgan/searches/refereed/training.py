"""Training the `refereed` method: the clean generator is left alone, and only the edit learns."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from fuzzgan.core.compute import Compute
from fuzzgan.data.images import Dataset
from fuzzgan.networks.weights import build
from fuzzgan.oracle.distances import Radii
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.networks import look
from fuzzgan.searches.gan.adversary import discriminate
from fuzzgan.searches.gan.discriminator import Discriminator
from fuzzgan.searches.gan.equations import fooling_loss, real_loss
from fuzzgan.searches.gan.generator import Generator
from fuzzgan.searches.hinges import NaturalHinge, error_hinge, referee_hinge, spread_hinge
from fuzzgan.searches.refereed.aim import Aim
from fuzzgan.searches.refereed.editor import Editor
from fuzzgan.searches.refereed.one_pass import OnePassEditor
from fuzzgan.searches.refereed.search import draw_clean
from fuzzgan.training.batches import Batches
from fuzzgan.training.checkpoint import Curves
from fuzzgan.training.descent import GAN_BETAS, Descent, rise_and_fall
from fuzzgan.training.loop import Schedule, train

# Training images among which the natural term seeks the nearest.
REFERENCES = 25_000


class _Memory(nn.Module):
    """The latest images' points. A batch alone is too small to show that one trick is repeated."""

    points: Tensor

    def __init__(self, size: int, like: Tensor) -> None:
        super().__init__()
        self.register_buffer("points", like.new_full((size, like.shape[1]), 100))

    def add(self, points: Tensor) -> None:
        self.points.copy_(torch.cat([self.points, points.detach()])[len(points) :])


def _editor(data: Dataset, aim: Aim, compute: Compute) -> nn.Module:
    subject = {"shape": data.shape, "classes": aim.target.classes, "neurons": aim.target.neurons}
    if (edit := aim.settings.edit).rounds:
        return build(Editor, compute, **subject, **edit.model_dump())
    return build(OnePassEditor, compute, **subject, **edit.model_dump(exclude={"rounds", "jitter"}))


def train_refereed(
    data: Dataset,
    aim: Aim,
    referee: nn.Module,
    warm: tuple[Generator, Discriminator] | None,
    radii: Radii,
    compute: Compute,
    stand_ins: Sequence[nn.Module] = (),
) -> tuple[nn.Module, Curves]:
    """Without a `warm` start, the edit practises on real images, and has no discriminator."""
    settings = aim.settings
    editor, natural = _editor(data, aim, compute), None
    if settings.natural_weight:
        real_points = Judge(referee, 0).points(data.train.pixels[:REFERENCES])
        natural = NaturalHinge(real_points, settings.natural_radii * radii.natural, compute.device)
    memory = _Memory(settings.memory, look(referee, data.train[:2].on(compute.device)[0])[1])
    descend_editor = Descent(
        {editor: settings.learning_rate}, compute, max_norm=settings.max_gradient_norm
    )
    state: list[nn.Module | Descent] = [editor, descend_editor, memory]
    generator, discriminator = warm or (None, None)
    if discriminator := discriminator if settings.realism_weight else None:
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
            clean = draw_clean(generator, referee, classes, settings) if generator else real
            edited = aim.edit(editor, clean, classes, neurons, cells)
            referee_logits, points = look(referee, edited)
            realness = discriminator(edited, classes)[0] if discriminator else None
        seen = aim.observe(edited)
        terms = {
            "aim": aim.loss(seen, classes, neurons, cells).mean(),
            "referee": referee_hinge(referee_logits, classes, settings.referee_margin).mean(),
            **({} if realness is None else {"realism": fooling_loss(realness)}),
            "spread": spread_hinge(
                points, settings.spread_radii * radii.distinct, memory.points
            ).mean(),
            **({"natural": natural(points).mean()} if natural else {}),
        }
        if settings.change_weight:
            terms["change"] = (edited - clean).flatten(1).norm(dim=1).mean()
        if stand_ins:
            fooled = [
                error_hinge(peer(edited), classes, settings.error_margin) for peer in stand_ins
            ]
            terms["stand_ins"] = torch.stack(fooled).mean()
        loss = (
            terms["aim"]
            + settings.referee_weight * terms["referee"]
            + settings.realism_weight * terms.get("realism", 0)
            + settings.spread_weight * terms["spread"]
            + settings.change_weight * terms.get("change", 0)
            + settings.natural_weight * terms.get("natural", 0)
            + settings.stand_in_weight * terms.get("stand_ins", 0)
        )
        descend_editor(loss)
        memory.add(points)
        if discriminator and not discriminator_rests:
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
