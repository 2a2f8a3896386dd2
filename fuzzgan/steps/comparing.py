"""Compare two models: a fair sample for the verdict, then a search in each direction."""

import time
from dataclasses import dataclass, replace
from math import inf
from typing import Annotated, Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from fuzzgan.classifiers.adapter import UsersModel
from fuzzgan.core.compute import Compute
from fuzzgan.core.devices import gathered
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_json
from fuzzgan.oracle.originals import WhereOtherIsRight
from fuzzgan.report.comparison_page import write_comparison
from fuzzgan.scoring.comparison import Compared
from fuzzgan.scoring.verdicts import CompareSettings
from fuzzgan.searches.conditions.learner import Array
from fuzzgan.searches.conditions.pairs import UNCHANGED, Draw, draws, read_by_both
from fuzzgan.searches.conditions.queries import Queries
from fuzzgan.searches.conditions.search import SAMPLE_TIME
from fuzzgan.steps.conditions_oracle import ThePool
from fuzzgan.steps.conditions_report import TheDiagnosis
from fuzzgan.steps.conditions_search import Breaker, FactsOut, SuiteOut, TheBreaker
from fuzzgan.steps.hauls import Haul
from fuzzgan.steps.job import Load
from fuzzgan.steps.machine import Resuming, digest_of
from fuzzgan.steps.report import ReportOut

# No photo is hopeless, whatever its original says.
MIN_PROMISE = 0.02


@dataclass(frozen=True)
class NewModel:
    """`about` is as a run describes its target."""

    target: UsersModel
    about: dict[str, Any]


def _missing() -> NewModel:
    raise FuzzGANError("Only `compare` has a new model.")


TheNew = Annotated[NewModel, Load(_missing)]


def _read(
    old: Breaker, new: NewModel, asked: list[Draw], compute: Compute, until: float = inf
) -> Array:
    """By all processes. A row is as `read_by_both` gives it."""
    journal, rows = compute.checkpoint, [np.empty((0, 6))]
    queries = Queries(old.target, old.target, old.pool.images, old.moves, journal, old.threads)
    asked = asked[compute.rank :: compute.ranks]
    with tqdm(None, "both models", len(asked), mininterval=1, disable=not compute.writes) as bar:
        for batch in read_by_both(queries, (old.target, new.target), asked):
            rows.append(batch)
            bar.update(len(batch))
            if time.monotonic() >= until:
                break
    return np.concatenate(gathered(np.concatenate(rows), compute))


def originals(old: Breaker, new: NewModel, compute: Compute) -> Array:
    read = _read(old, new, [(row, UNCHANGED) for row in range(len(old.pool.names))], compute)
    return read[read[:, 0].argsort()]


def directions(
    old: Breaker, new: NewModel, read: Array, settings: CompareSettings, minutes: float | None
) -> list[tuple[Breaker, Tensor]]:
    """The search for regressions, and that for improvements, each with its photos' promise.

    Just past one model's boundary, the other is likelier to be right if it led on the original.
    """
    labels = old.pool.images.labels.numpy()
    both = torch.from_numpy((read[:, 2] == labels) & (read[:, 3] == labels))
    leads = torch.from_numpy(read[:, 4:6])
    scaled = leads / leads[both].mean(0).nan_to_num(1).clamp_min(1e-6)
    gap = scaled[:, 0] - scaled[:, 1]
    gap = gap / gap.square().mean().sqrt().clamp_min(1e-6)
    shared = settings.model_dump(include={"queries_per_photo", "halvings", "tries_after_doubt"})
    shared |= {"sample_per_photo": 0, "minutes": minutes, "sure_weight": 0}
    base = replace(
        old, conditions=old.conditions.model_copy(update=shared), pool=replace(old.pool, right=both)
    )
    about = old.about | {"models": {"target": new.about}}
    forward = replace(
        base, target=new.target, about=about, oracle=WhereOtherIsRight(old.target, old.oracle)
    )
    reverse = replace(base, oracle=WhereOtherIsRight(new.target, old.oracle))
    return [
        (breaker, torch.special.ndtr(sign * gap).clamp_min(MIN_PROMISE))
        for breaker, sign in ((forward, 1), (reverse, -1))
    ]


def _search(
    breaker: Breaker, promise: Tensor, title: str, compute: Compute
) -> tuple[Haul, dict[str, Any]]:
    haul = breaker.run(*breaker.search(compute.checkpoint, promise), title)
    assert isinstance(breaker.oracle, WhereOtherIsRight)
    differing = sum(gathered(len(breaker.oracle.differing), compute))
    counts = {"confirmed": len(haul.causes), "found": differing, "queries": haul.found.attempts}
    return haul, counts


def compare_models(
    compare: CompareSettings,
    old: TheBreaker,
    new: TheNew,
    compute: Resuming,
    suite: SuiteOut,
    out: FactsOut,
) -> None:
    """The suite holds the regressions."""

    def part(name: str) -> Compute:
        return compute.part(f"{name}-{digest_of(new.about)[:12]}-{compute.rank}")

    read, labels = originals(old, new, part("originals")), old.pool.images.labels.numpy()
    # Where the old model's answers stand for labels, only those that both give are fair.
    usable = np.flatnonzero((read[:, 3] == labels) | old.about["labelled"]).tolist()
    if not usable:
        raise FuzzGANError("The models agree on no photo. Give labelled data to compare them.")
    asked = draws(usable, len(old.moves), compare.sample_size(len(usable)), old.seed)
    seconds = 60 * (old.conditions.minutes or inf)
    sample = _read(old, new, asked, part("sample"), time.monotonic() + SAMPLE_TIME * seconds)
    minutes = old.conditions.minutes and old.conditions.minutes * (1 - SAMPLE_TIME) / 2
    (forward, promise), back = directions(old, new, read, compare, minutes)
    haul, regressions = _search(forward, promise, "regressions", part("regressions"))
    last, improvements = haul, None
    if "interrupted" not in gathered(haul.found.stopped, compute):
        last, improvements = _search(*back, "improvements", part("improvements"))
    if not compute.writes:
        return
    if last.found.stopped == "interrupted":
        haul = replace(
            last,
            found=replace(haul.found, stopped="interrupted"),
            causes=haul.causes,
            facts=haul.facts,
        )
    counts = {"regressions": regressions, "improvements": improvements}
    rows = {
        "originals": read[:, :4].astype(int).tolist(),
        "pairs": sample[:, :4].astype(int).tolist(),
    }
    write_json(out, haul.facts | counts | rows)
    kept = ("model", "fingerprint", "preprocessing", "output")
    forward.save(suite, haul, old={key: old.about["models"]["target"][key] for key in kept})
    haul.raise_if_cut_short()


def _compared(found: TheDiagnosis, pool: ThePool, compare: CompareSettings) -> Compared:
    return Compared(found, pool.names, compare)


TheComparison = Annotated[Compared, Load(_compared)]


def report_comparison(compared: TheComparison, folder: ReportOut) -> None:
    write_comparison(compared, folder)
