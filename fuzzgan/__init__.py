"""FuzzGAN: generate the inputs that an image classifier gets wrong.

The names here are the public API. They load on first use, so that `fuzzgan --help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzgan.api.arguments import Model
    from fuzzgan.api.fuzzing import Fuzzed, fuzz
    from fuzzgan.api.measuring import Coverage, measure_coverage
    from fuzzgan.api.replaying import Replay, replay
    from fuzzgan.api.retraining import Repair, retrain
    from fuzzgan.api.starting import Check, Run, check, run, run_subject
    from fuzzgan.core.errors import FuzzGANError

__version__ = "0.2.0"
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
    parts = ("arguments", "replaying", "measuring", "fuzzing", "retraining", "starting")
    modules = (import_module(f"fuzzgan.api.{part}") for part in parts)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
