"""Reading params.yaml into typed settings. A section is defined beside the code that takes it."""

import os
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from fuzzgan.core.errors import FuzzGANError

Budget = Literal["smoke", "quick", "full"]
BUDGETS = get_args(Budget)
BUILT_IN = ("mnist", "lsun")


def _refuse_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


# Not strict mode: PyYAML reads the 2e-05 that `dvc exp run -S` writes as a string.
_Number = BeforeValidator(_refuse_boolean)
Count = Annotated[int, Field(gt=0), _Number]
CountOrZero = Annotated[int, Field(ge=0), _Number]
Positive = Annotated[float, Field(gt=0), _Number]
Weight = Annotated[float, Field(ge=0), _Number]
Share = Annotated[float, Field(ge=0, le=1), _Number]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class CudaSettings(Section):
    mixed_precision: bool
    data_on_device: bool
    graphs: bool


class DistributedSettings(Section):
    processes: Count
    nodes: Count
    rendezvous: Annotated[str, Field(pattern=r"^\S+:\d+$")] | None
    launcher: list[str]

    @property
    def ranks(self) -> int:
        return self.processes * self.nodes

    @model_validator(mode="after")
    def _nodes_can_meet(self) -> Self:
        if self.nodes > 1 and not (self.rendezvous and self.launcher):
            raise ValueError("more than one node needs a rendezvous and a launcher")
        return self


class General(Section):
    """The keys at the top of params.yaml."""

    subjects: list[str]
    budget: Budget
    seed: CountOrZero
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]
    cpu_bfloat16: bool
    cuda: CudaSettings
    distributed: DistributedSettings
    lambda1: Weight | None
    lambda2: Weight | None

    @model_validator(mode="after")
    def _devices_agree(self) -> Self:
        if self.distributed.processes > 1 and ":" in self.device:
            raise ValueError(
                f"several processes cannot share device {self.device}: "
                "set device to cuda, and choose GPUs with CUDA_VISIBLE_DEVICES"
            )
        if self.distributed.ranks > 1 and self.cuda.graphs:
            raise ValueError("cuda.graphs works in one process only")
        return self


def read_params(path: Path) -> dict[str, Any]:
    try:
        params = yaml.safe_load(path.read_bytes())
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise FuzzGANError(f"Cannot read {path}: {error}") from error
    if not isinstance(params, dict):
        raise FuzzGANError(f"{path} should hold keys and values.")
    return params


def at_budget(value: Any, budget: str, name: str) -> Any:
    """Replace each `{smoke: a, quick: b, full: c}` inside `value` by its entry for `budget`."""
    if not isinstance(value, dict):
        return value
    if value.keys().isdisjoint(BUDGETS):
        return {key: at_budget(item, budget, f"{name}.{key}") for key, item in value.items()}
    if value.keys() != set(BUDGETS):
        raise FuzzGANError(
            f"Bad parameters:\n  {name}: give one value, or one for each of {', '.join(BUDGETS)}"
            f" (got {', '.join(map(str, value))})"
        )
    return value[budget]


def validate[S: Section](
    kind: type[S], value: Any, *location: str, title: str = "Bad parameters"
) -> S:
    """Build a section, or name every bad key by its full path."""
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            name = ".".join(map(str, (*location, *problem["loc"])))
            reason = {"extra_forbidden": "unknown key", "missing": "missing"}.get(
                problem["type"], f"{problem['msg']} (got {problem['input']!r:.200})"
            )
            if problem["type"] == "value_error" and isinstance(problem["input"], dict):
                reason = str(problem["ctx"]["error"])  # It is about a whole section.
            lines.append(f"  {name}: {reason}" if name else f"  {reason}")
        raise FuzzGANError("\n".join([f"{title}:", *lines])) from None


def general_settings(params: dict[str, Any]) -> General:
    return validate(General, {key: params[key] for key in General.model_fields if key in params})


def under_torchrun() -> bool:
    """Not by RANK: cluster schedulers set that too."""
    return "TORCHELASTIC_RUN_ID" in os.environ


def default_params() -> dict[str, Any]:
    """A wheel carries params.yaml inside the package. A checkout has it beside the package."""
    package = Path(__file__).parent.parent
    packed = package / "params.yaml"
    return read_params(packed if packed.exists() else package.parent / "params.yaml")


def changed(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A copy with `changes` laid over it. Their keys may be dotted or nested."""
    result = deepcopy(values)
    for path, value in changes.items():
        key, dot, rest = str(path).partition(".")
        value = {rest: value} if dot else value
        if isinstance(value, dict) and (dot or isinstance(result.get(key), dict)):
            inner = result.get(key)
            value = changed(inner if isinstance(inner, dict) else {}, value)
        result[key] = value
    return result


def split_changes(changes: dict[str, Any], kind: type[Section]) -> tuple[dict[str, Any], ...]:
    """Those that belong to `kind`, and the others."""
    its = {k: v for k, v in changes.items() if str(k).partition(".")[0] in kind.model_fields}
    return its, {key: value for key, value in changes.items() if key not in its}


def one_of(names: Iterable[str]) -> AfterValidator:
    """For a name from a registry."""

    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"should be one of {', '.join(names)}")
        return name

    return AfterValidator(check)
