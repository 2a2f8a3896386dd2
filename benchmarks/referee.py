"""Score a trained referee against people's ratings of generated digits.

The ratings are Riccio and Tonella's (ICSE 2023), or any others in their layout: one CSV with
the columns ID, Expected, "ASS 1" and "ASS 2", and a file ID.npy for each row.
"""

import tarfile
from argparse import ArgumentParser
from io import BytesIO
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from fuzzgan.core.errors import FuzzGANError, guarded
from fuzzgan.core.shares import share, wilson_interval
from fuzzgan.data.images import Images, Shape, to_pixels
from fuzzgan.report.markdown import with_interval
from fuzzgan.steps.judges import TheReferee
from stages.runner import job_for

COLUMNS = ["ID", "Expected", "ASS 1", "ASS 2"]


def _wanted(name: PurePath) -> bool:
    return name.suffix in (".csv", ".npy") and not name.name.startswith(".")


def _read_files(source: Path) -> dict[PurePath, bytes]:
    if source.is_dir():
        return {path: path.read_bytes() for path in source.rglob("*") if _wanted(path)}
    with tarfile.open(source) as archive:
        return {
            PurePath(member.name): file.read()
            for member in archive
            if _wanted(PurePath(member.name)) and (file := archive.extractfile(member))
        }


def read_ratings(source: Path, shape: Shape) -> tuple[Images, Tensor]:
    """The rated images, and for each whether both raters read its intended class."""
    try:
        files = _read_files(source)
        tables = [content for path, content in files.items() if path.suffix == ".csv"]
        if len(tables) != 1:
            raise ValueError(f"it should hold one CSV, and holds {len(tables)}")
        ratings = pd.read_csv(
            BytesIO(tables[0]), dtype=str, sep=None, engine="python", encoding="utf-8-sig"
        )
        ratings = ratings.rename(columns=str.strip)[COLUMNS].dropna(how="all").fillna("")
        ratings = ratings.apply(lambda column: column.str.strip())
        arrays = {path.stem: content for path, content in files.items() if path.suffix == ".npy"}
        pixels = np.stack([np.load(BytesIO(arrays[name])).reshape(shape) for name in ratings["ID"]])
        # Some of the published images overshoot 1 a little.
        if pixels.dtype.kind != "f" or pixels.max() > 2:
            raise ValueError("its images should be floats in [0, 1]")
        labels = ratings["Expected"].astype(int)
    except KeyError as error:
        raise FuzzGANError(f"The ratings in {source} lack a column or an image: {error}") from error
    except (OSError, ValueError, tarfile.TarError) as error:
        raise FuzzGANError(f"Cannot read the ratings in {source}: {error}") from error
    intended = "digit " + labels.astype(str)
    agreed = (ratings["ASS 1"].str.lower() == intended) & (ratings["ASS 2"].str.lower() == intended)
    images = Images(to_pixels(torch.from_numpy(pixels)), torch.tensor(labels.tolist()))
    return images, torch.tensor(agreed.tolist())


def describe_share(flags: Tensor) -> str:
    if (value := share(flags)) is None:
        return "0 of 0"
    interval = wilson_interval(value, len(flags))
    return f"{int(flags.sum())} of {len(flags)}, {with_interval(value, interval)}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path, help="a folder or a tar archive")
    source = parser.parse_args().ratings
    referee = job_for("mnist").get(TheReferee)
    images, agreed = read_ratings(source, referee.network.__dict__["arguments"]["shape"])
    passed = referee.passes(images)
    print(f"Both raters agree, before the referee: {describe_share(agreed)}")
    print(f"Both raters agree, of those it passes: {describe_share(agreed[passed])}")
    print(f"It passes, of those both agree with:   {describe_share(passed[agreed])}")


if __name__ == "__main__":
    guarded(main)
