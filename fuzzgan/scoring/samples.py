"""What any source of tests hands to the measures, so that all are scored alike."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import write_bytes
from fuzzgan.core.settings import Count, Section
from fuzzgan.data.images import Images


class SampleSettings(Section):
    candidates: Count
    tests: Count


@dataclass(frozen=True)
class Samples:
    """`candidates` are unfiltered. The other two are filtered tests, with none in common."""

    candidates: Images
    for_retraining: Images
    for_scoring: Images


def save_sets(sets: dict[str, Images], path: Path) -> None:
    tensors = {
        f"{part}.{name}": tensor.contiguous().clone()
        for part, images in sets.items()
        for name, tensor in vars(images).items()
    }
    write_bytes(path, save(tensors))


def load_sets(path: Path, names: Sequence[str] = ()) -> dict[str, Images]:
    """Without `names`, all that the file has."""
    try:
        tensors = load_file(path)
        names = names or sorted({key.partition(".")[0] for key in tensors})
        return {
            name: Images(tensors[f"{name}.pixels"], tensors[f"{name}.labels"]) for name in names
        }
    except (OSError, SafetensorError, KeyError) as error:
        raise FuzzGANError(f"Cannot read the samples in {path}: {error}") from error


def save_samples(samples: Samples, path: Path) -> None:
    save_sets(vars(samples), path)


def load_samples(path: Path) -> Samples:
    return Samples(**load_sets(path, [part.name for part in fields(Samples)]))


def halve(tests: Images, limit: int) -> tuple[Images, Images]:
    """Two random sets of up to `limit` tests, with none in common."""
    drawn = tests.draw(2 * limit)
    return drawn[0::2], drawn[1::2]
