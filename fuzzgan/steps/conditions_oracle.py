"""Get the oracle of a search by conditions ready, and ask it about the photos that are wrong."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from fuzzgan.checking.judging import oracle_weights
from fuzzgan.classifiers.accuracy import lift
from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_bytes, write_json
from fuzzgan.core.shares import share
from fuzzgan.data.images import Dataset, Images
from fuzzgan.oracle.judge import Judge
from fuzzgan.oracle.originals import AgainstOriginal, BoundsAlone, OracleSettings, PhotoOracle
from fuzzgan.oracle.readers import Head, Stock
from fuzzgan.oracle.supplied import SuppliedJudge
from fuzzgan.steps.inputs import Data, Inspected
from fuzzgan.steps.job import File, Load, Out, Result, Root
from fuzzgan.steps.judges import Calibration, UsersReferee
from fuzzgan.steps.machine import Machine

FEATURES = "weights/oracle.safetensors"
MAX_SECOND_OPINIONS = 200


@dataclass(frozen=True)
class Pool:
    """All held-out photos are searched: the validation split's, then the test split's."""

    images: Images
    names: list[str]
    right: Tensor


def _pool(data: Data, inspected: Inspected) -> Pool:
    names = data.names["validation"] + data.names["test"]
    wrong = {each["image"] for each in inspected["already_wrong"]}
    return Pool(data.held_out, names, torch.tensor([name not in wrong for name in names]))


def _stock(
    oracle: OracleSettings, inspected: Inspected, root: Root, machine: Machine
) -> Stock | None:
    weights = oracle_weights(chosen := inspected["oracle"], oracle, root)
    return Stock(getattr(oracle, chosen["section"]), weights, machine) if weights else None


ThePool = Annotated[Pool, Load(_pool)]
TheStock = Annotated[Stock | None, Load(_stock)]


def _examples(stock: Stock, data: Dataset, pool: Pool, count: int) -> dict[str, Tensor]:
    """Held-out photos first, since those have to be read anyway."""
    held_out = pool.images[: max(count // 2, count - len(data.train))]
    parts = [part for part in (held_out, data.train[: count - len(held_out)]) if part]
    labels = torch.cat([part.labels for part in parts])
    rows = torch.arange(len(labels))
    return {
        "features": torch.cat([stock.outputs(part.pixels, features=True) for part in parts]),
        "labels": labels,
        "rows": rows.masked_fill(rows >= len(held_out), -1),
    }


def _assembled(
    kind: str,
    examples: dict[str, Tensor],
    settings: OracleSettings,
    stock: Stock | None,
    referee: Adapter | None,
    pool: Pool,
    classes: int,
) -> PhotoOracle:
    against = partial(AgainstOriginal, photos=pool.images, keep=settings.keep)
    if kind == "referee" and referee is not None:
        judge = Judge(SuppliedJudge(referee, classes), 0)
        return against(lambda pixels, _: judge.probabilities(pixels))
    if kind == "stock" and stock:
        return against(lambda pixels, _: stock.outputs(pixels, features=False).softmax(1))
    if kind == "head" and stock:
        head = Head(**examples, classes=classes)
        known = {row: head.left_out[row] for row in examples["rows"].tolist() if row >= 0}
        return against(
            lambda x, rows: head.probabilities(stock.outputs(x, True), rows), known=known
        )
    return BoundsAlone()


def fit_oracle(
    oracle: OracleSettings,
    inspected: Inspected,
    data: Data,
    pool: ThePool,
    stock: TheStock,
    referee: UsersReferee,
    features_out: Annotated[Path, Out(FEATURES)],
    out: Result,
) -> None:
    result, examples, classes = dict(inspected["oracle"]), {}, len(data.classes)
    if stock:
        result["model"] = getattr(oracle, result["section"]).model
    if stock and result["kind"] == "head":
        examples = _examples(stock, data, pool, oracle.images)
        right = Head(**examples, classes=classes).left_out.argmax(1) == (
            labels := examples["labels"]
        )
        counts = torch.bincount(labels, minlength=classes)
        result |= {"examples": len(right), "accuracy": share(right), "by_class": counts.tolist()}
        present = int(counts.count_nonzero())
        if present < 2 or lift(right, labels, present) < oracle.min_lift:
            why = f"a judge fitted to {len(right):,} images could not tell their classes apart"
            result |= {"kind": "none", "why": why}
    judge = _assembled(result["kind"], examples, oracle, stock, referee, pool, classes)
    if isinstance(judge, AgainstOriginal):
        wrong = (~pool.right).nonzero()[:MAX_SECOND_OPINIONS, 0]
        names = [*data.classes, "none of these"]
        result["second_opinions"] = {
            pool.names[row]: [names[answer], round(sure, 4)]
            for row, (answer, sure, _) in zip(wrong.tolist(), judge.opinions(wrong), strict=True)
        }
    write_bytes(features_out, save(examples))
    write_json(out, result)


def _oracle(
    oracle: OracleSettings,
    fitted: Calibration,
    features: Annotated[Path, File(FEATURES)],
    data: Data,
    pool: ThePool,
    stock: TheStock,
    referee: UsersReferee,
) -> PhotoOracle:
    try:
        examples = load_file(features)
    except (OSError, SafetensorError) as error:
        raise FuzzGANError(f"Cannot read the oracle's features in {features}: {error}") from error
    return _assembled(fitted["kind"], examples, oracle, stock, referee, pool, len(data.classes))


TheOracle = Annotated[PhotoOracle, Load(_oracle)]
