"""FuzzGAN: generate the inputs that an image classifier gets wrong.

The names here are the public API. They load on first use, so that `fuzzgan --help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzgan.api import (
        Check,
        Coverage,
        Fuzzed,
        FuzzGANError,
        Model,
        Repair,
        Replay,
        Run,
        check,
        fuzz,
        measure_coverage,
        replay,
        retrain,
        run,
        run_subject,
    )

__all__ = [
    "Check",
    "Coverage",
    "FuzzGANError",
    "Fuzzed",
    "Model",
    "Repair",
    "Replay",
    "Run",
    "check",
    "fuzz",
    "measure_coverage",
    "replay",
    "retrain",
    "run",
    "run_subject",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'fuzzgan' has no attribute {name!r}")
    return getattr(import_module("fuzzgan.api"), name)
