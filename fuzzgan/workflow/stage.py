"""One step's settings, and where its files are."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fuzzgan.files import read_json, remove_scratch, write_json
from fuzzgan.settings import General, Section, at_budget, validate

BUILT_IN = ("mnist", "lsun")


@dataclass
class Stage:
    """`variant` is a method, judge or group. Relative paths in settings start at `root`.

    Without `sections`, settings are read from `folder`. `shared` holds decoded data and resume
    state. `given` replaces the code of a user's "target" or "referee", by an object or a name.
    `script` is the pipeline's file that runs the step. `later_roots` are where `root` may be now.
    """

    subject: str
    budget: str
    general: General
    sections: dict[str, Any] | None
    folder: Path
    root: Path
    shared: Path
    step: str = ""
    variant: str = ""
    run_folder: Path | None = None
    given: dict[str, Any] = field(default_factory=dict)
    script: Path | None = None
    checkpoint: Path | None = None
    later_roots: list[Path] = field(default_factory=list)

    def at(self, step: str, variant: str = "") -> "Stage":
        return replace(self, step=step, variant=variant, checkpoint=None)

    @property
    def name(self) -> str:
        return f"{self.step}-{self.variant}" if self.variant else self.step

    @property
    def is_own(self) -> bool:
        return self.subject not in BUILT_IN

    @property
    def data_folder(self) -> Path:
        return self.shared / "data" / self.subject

    @property
    def downloaded(self) -> Path:
        return (self.folder if self.run_folder else self.folder.parent) / f"{self.subject}.json"

    @property
    def manifest(self) -> Path:
        return self.folder / "data.json"

    @property
    def samples_folder(self) -> Path:
        return self.folder / "samples"

    @property
    def snapshots(self) -> Path:
        return self.folder / "snapshots.safetensors"

    @property
    def timing(self) -> Path:
        """Written last, so it also says that the step is done."""
        return self.folder / "timings" / f"{self.name}.json"

    @property
    def report(self) -> Path:
        return self.run_folder / "report" if self.run_folder else Path("reports") / self.folder.name

    def settings[S: Section](self, name: str, kind: type[S]) -> S:
        if self.sections is None:
            return validate(kind, read_json(self.folder / "settings" / f"{name}.json"), name)
        value = at_budget(self.sections.get(name, {}), self.budget, f"{self.subject}.{name}")
        return validate(kind, value, self.subject, name)

    def store_settings(self, sections: dict[str, Any]) -> None:
        """A file each, so that DVC reruns only what reads a changed one."""
        for name, section in sections.items():
            write_json(self.folder / "settings" / f"{name}.json", section)

    def result(self, name: str) -> Path:
        return self.folder / "results" / f"{name}.json"

    def about_target(self) -> dict[str, Any]:
        return dict(read_json(self.result("inspect" if self.is_own else "train_target")))

    def starts_from_real(self) -> bool:
        return self.is_own and self.about_target()["start"] == "real"

    def weights(self, name: str) -> Path:
        return self.folder / "weights" / f"{name}.safetensors"

    def samples(self, group: str, name: str) -> Path:
        return self.samples_folder / group / f"{name}.safetensors"

    def retrained(self, group: str, name: str) -> Path:
        return self.folder / "retrained" / group / f"{name}.safetensors"

    def suite(self, method: str) -> Path:
        return self.run_folder / "suite" if self.run_folder else self.folder / f"suite-{method}"

    def perform(self, step: Callable[["Stage"], None], writes: bool = True) -> None:
        """Run the step, drop its resume state, and note its time."""
        started = time.perf_counter()
        step(self)
        if not writes:
            return
        write_json(self.timing, {"seconds": round(time.perf_counter() - started, 1)})
        if self.checkpoint:
            for path in self.checkpoint.parent.glob(f"{self.checkpoint.stem}*.pt"):
                path.unlink(missing_ok=True)
                remove_scratch(path, idle_seconds=60)  # Experiments share this folder.
