"""FuzzGAN: generate the inputs that an image classifier gets wrong.

The names here are the public API. They load on first use, so that `fuzzgan --help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzgan.api.arguments import Model
    from fuzzgan.api.augmenting import Augment
    from fuzzgan.api.comparing import Comparison, compare
    from fuzzgan.api.fuzzing import Fuzzed, fuzz
    from fuzzgan.api.measuring import Coverage, measure_coverage
    from fuzzgan.api.remaking import remake
    from fuzzgan.api.replaying import Replay, assert_passes, replay
    from fuzzgan.api.retraining import Repair, retrain
    from fuzzgan.api.starting import Check, Run, check, run, run_subject
    from fuzzgan.core.errors import FuzzGANError
    from fuzzgan.domains.conditions import Condition

__version__ = "0.3.0"
__all__ = [
    "Augment",
    "Check",
    "Comparison",
    "Condition",
    "Coverage",
    "FuzzGANError",
    "Fuzzed",
    "Model",
    "Repair",
    "Replay",
    "Run",
    "assert_passes",
    "check",
    "compare",
    "fuzz",
    "measure_coverage",
    "remake",
    "replay",
    "retrain",
    "run",
    "run_subject",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'fuzzgan' has no attribute {name!r}")
    parts: tuple[str, ...] = ("arguments", "replaying", "measuring", "fuzzing", "starting")
    parts += ("retraining", "remaking", "comparing", "augmenting")
    homes = ("domains.conditions", *(f"api.{part}" for part in parts))
    modules = (import_module(f"fuzzgan.{home}") for home in homes)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
