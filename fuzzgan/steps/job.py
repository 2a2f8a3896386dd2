"""Running a step. Its parameters say what it reads and writes, and a job supplies them.

A parameter is a section of settings, by its own name, or is annotated with a `Need`. The same
signatures give dvc.yaml its params, deps and outs, and name the state from which training resumes.
"""

import os
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal

from fuzzgan.core.files import read_json, remove_scratch, write_json
from fuzzgan.core.settings import BUILT_IN, General, Section, at_budget, changed, validate

Whose = Literal["built-in", "own"]


@dataclass(frozen=True)
class Step:
    """`variant` is a method, judge or group. It stands for {variant} in the names of needs."""

    name: str
    work: Callable[..., Any]
    variant: str = ""

    @property
    def label(self) -> str:
        return f"{self.name}-{self.variant}" if self.variant else self.name


@dataclass(frozen=True)
class Folders:
    """`shared` holds decoded data and resume state. Relative paths in settings start at `root`."""

    work: Path
    suite: Path
    report: Path
    downloads: Path
    shared: Path
    root: Path


class Need(ABC):
    @abstractmethod
    def value(self, job: "Job") -> Any: ...


@dataclass(frozen=True)
class File(Need):
    """A path in one of the folders. It is None for a subject that the file is not `only` for."""

    name: str
    only: Whose | None = None
    under: str = "work"

    def path(self, job: "Job") -> Path | None:
        if not job.is_for(self.only):
            return None
        name = self.name.format(
            variant=job.step.variant, subject=job.subject, job=job.name, step=job.step.label
        )
        return Path(os.path.normpath(getattr(job.folders, self.under) / name))

    def value(self, job: "Job") -> Any:
        return self.path(job)


class Json(File):
    """The file's content, or {} for a subject that it is not for."""

    def value(self, job: "Job") -> Any:
        return read_json(path) if (path := self.path(job)) else {}


@dataclass(frozen=True)
class Out(File):
    """A path to write. Where others write to the same folder, `holds` names this step's part."""

    holds: tuple[str, ...] = ()

    def value(self, job: "Job") -> Any:
        return job.discards / uuid.uuid4().hex if job.discards else self.path(job)


@dataclass(frozen=True)
class Setting(Need):
    """One of the subject's sections. `kind` may be by subject."""

    name: str
    kind: type[Section] | Mapping[str, type[Section]]
    only: Whose | None = None

    def section(self, job: "Job") -> str:
        return self.name.format(variant=job.step.variant)

    def value(self, job: "Job") -> Any:
        if not job.is_for(self.only):
            return None
        name = self.section(job)
        kind = self.kind[job.subject] if isinstance(self.kind, Mapping) else self.kind
        if listed := job.params.get(job.subject) if job.is_for("built-in") else None:
            value = at_budget(listed.get(name, {}), job.general.budget, f"{job.subject}.{name}")
        else:
            value = read_json(job.folders.work / "settings" / f"{name}.json")
        location = (job.subject, name) if listed else (name,)
        return validate(kind, changed({name: value}, job.changes)[name], *location)


@dataclass(frozen=True)
class Top(Need):
    """A key at the top of params.yaml."""

    key: str

    def value(self, job: "Job") -> Any:
        return getattr(job.general, self.key)


@dataclass(frozen=True)
class Given(Need):
    """Any other fact of the job. `keys` are those at the top of params.yaml that it rests on."""

    get: Callable[["Job"], Any]
    keys: tuple[str, ...] = ()

    def value(self, job: "Job") -> Any:
        return self.get(job)


@dataclass(frozen=True)
class Load(Need):
    """What a function with needs of its own gives. All steps share it, unless it is `fresh`."""

    load: Callable[..., Any]
    fresh: bool = False

    def value(self, job: "Job") -> Any:
        if self.fresh:
            return job.call(self.load)
        if self not in job.loaded:
            job.loaded[self] = job.call(job.loaders.get(self, self.load))
        return job.loaded[self]


def need_in(annotation: Any) -> Need:
    need: Need = annotation.__metadata__[-1]
    return need


def needs_of(function: Callable[..., Any], but: Container[str] = ()) -> dict[str, Need]:
    parameters = signature(function).parameters.values()
    kinds = {each.name: each.annotation for each in parameters if each.name not in but}
    return {
        name: Setting(name, kind) if isinstance(kind, type) else need_in(kind)
        for name, kind in kinds.items()
    }


def all_needs(function: Callable[..., Any]) -> Iterator[Need]:
    """With those of whatever it loads, in place of that."""
    for need in needs_of(function).values():
        yield from all_needs(need.load) if isinstance(need, Load) else [need]


@dataclass(frozen=True)
class Job:
    """One subject at one budget. Only needs look into it, and never a step.

    Without `params`, settings are the stored ones. `changes` are laid over either. A process that
    is not the first of several writes to `discards`.
    """

    subject: str
    general: General
    folders: Folders
    params: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)
    step: Step = field(default=Step("", dict))
    script: Path | None = None
    discards: Path | None = None
    loaders: dict[Need, Callable[..., Any]] = field(default_factory=dict)
    loaded: dict[Need, Any] = field(default_factory=dict)
    checkpoints: list[Path] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.subject}-{self.general.budget}"

    def is_for(self, whose: Whose | None) -> bool:
        return whose in (None, "built-in" if self.subject in BUILT_IN else "own")

    def get(self, annotation: Any) -> Any:
        return need_in(annotation).value(self)

    def provide(self, annotation: Any, load: Callable[..., Any]) -> None:
        """Another way of loading it."""
        self.loaders[need_in(annotation)] = load

    def call[T](self, function: Callable[..., T], **given: Any) -> T:
        needs = needs_of(function, but=given)
        return function(**{name: need.value(self) for name, need in needs.items()}, **given)

    def timing(self, label: str) -> Path:
        """Written last, so it also says that the step is done."""
        return self.folders.work / "timings" / f"{label}.json"

    def perform(self, step: Step) -> None:
        """Run the step, note its time, and drop its resume state."""
        started, job = time.perf_counter(), replace(self, step=step, checkpoints=[])
        job.call(step.work)
        if self.discards:
            return
        write_json(self.timing(step.label), {"seconds": round(time.perf_counter() - started, 1)})
        for checkpoint in job.checkpoints:
            for path in checkpoint.parent.glob(f"{checkpoint.stem}*.pt"):
                path.unlink(missing_ok=True)
                remove_scratch(path, idle_seconds=60)  # Experiments share this folder.


Subject = Annotated[str, Given(lambda job: job.subject)]
BudgetName = Annotated[str, Given(lambda job: job.general.budget)]
Variant = Annotated[str, Given(lambda job: job.step.variant)]
Root = Annotated[Path, Given(lambda job: job.folders.root)]
DataFolder = Annotated[Path, Given(lambda job: job.folders.shared / "data" / job.subject)]
Seed = Annotated[int, Top("seed")]
Lambda1 = Annotated[float | None, Top("lambda1")]
Lambda2 = Annotated[float | None, Top("lambda2")]
Result = Annotated[Path, Out("results/{step}.json")]
