"""The new model of a comparison, fitted to the old one's data."""

import re
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from fuzzgan.checking.examination import Examination, fit_to
from fuzzgan.classifiers.accuracy import OVERRULE, CheckSettings, cure_for, settle_head
from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.fitting import inheriting
from fuzzgan.classifiers.loading import ModelObject, load_model
from fuzzgan.classifiers.preflight import check_classes
from fuzzgan.classifiers.published import published
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.classifiers.white_box import predict
from fuzzgan.core.errors import FuzzGANError, some

ONE_VIEW = (
    "Both models see each photo as it is cropped for the old one, though the new one's library "
    "would crop it otherwise."
)


@dataclass(frozen=True)
class Successor:
    settings: ModelSettings
    network: Adapter
    probe: Tensor
    weights_key: str | None
    notes: list[str]


def fit_successor(
    asked: ModelSettings, given: ModelObject | None, old: Examination, limits: CheckSettings
) -> Successor:
    """A poor model is not refused, since that is the verdict. A doubtful guess of its input is."""
    device, usual = old.target.device, old.network.preprocessing
    loaded = load_model(asked, Path(), given, device)
    known, is_same_code = published(loaded.model), asked.model == old.subject.model
    settings = inheriting(asked, loaded.model, usual, is_same_code)
    size = asked.size or (None if known.size and not is_same_code else usual.size)
    settings = settings.model_copy(update={"size": size, "resize": None})
    network, framing, probe = fit_to(settings, loaded.model, old.splits.joined.mixed(), device)
    check_classes(network, old.classes, "old one")
    if known.classes and known.classes != old.classes and {*known.classes} == {*old.classes}:
        raise FuzzGANError(f"It has the old one's classes in another order: {some(known.classes)}")
    notes = loaded.notes + settle_head(network, old.sample)
    cure = cure_for(network, old.sample, predict(network, old.sample.pixels), old.classes, limits)
    if OVERRULE in cure and not (is_same_code or asked.mean or asked.std):
        raise FuzzGANError(re.sub(r"--(mean|std|channel-order)", r"--new-\1", cure))
    notes = [f"The new model: {n}" for n in (*notes, cure.removesuffix(OVERRULE).strip()) if n]
    share, olds = (
        f.scaled[0] / n.size[0] for f, n in ((framing, network.preprocessing), (old.framing, usual))
    )
    if (
        known.cropping
        and not is_same_code
        and (framing.mode != old.framing.mode or abs(share - olds) > 0.02)
    ):
        notes.append(ONE_VIEW)
    return Successor(settings, network, probe, loaded.weights_key, notes)
