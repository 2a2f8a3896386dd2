"""Write dvc.yaml from the steps' order, signatures and imports: python -m stages.dvc_yaml."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from fuzzgan.core.files import write_bytes
from fuzzgan.core.settings import BUILT_IN
from fuzzgan.paper.inputs import GROUPS
from fuzzgan.steps.job import File, Given, Job, Out, Setting, Step, Top, all_needs
from fuzzgan.steps.order import BY_CONDITIONS, REPORTING, SEARCHING, START_BUILT_IN, START_OWN
from stages import (
    answers,
    baselines,
    closed_loop,
    detector,
    edit_real,
    enhancement,
    error_rate,
    fuzz,
    inception_score,
    repair,
    report,
    retrain,
    run_report,
    study,
    train_paper,
    train_witnesses,
)
from stages.runner import FINDINGS, job_for, trains

HEADER = "# Made by `make dvc.yaml` from the steps' signatures and imports. Do not edit it.\n"
CHECKED = "artifacts/checked.json"
# These take seconds, so any edit reruns them.
BRIEF = ("check", "inspect", "report", "run_report", "summary")
# A stage that trains lists a folder whole only if it imports more than this share of it.
MOST = 0.6
PLOT = {"x": "tests", "y": "refereed"}

REPRODUCTION = [
    Step("train_paper", train_paper.main),
    Step("fuzz", fuzz.paper_suite, "paper"),
    Step("baselines", baselines.main),
    Step("edit_real", edit_real.main),
    Step("train_witnesses", train_witnesses.main),
    Step("error_rate", error_rate.main),
    *(Step("inception_score", inception_score.main, group) for group in GROUPS),
    Step("study", study.main),
    Step("answers", answers.main),
    Step("detector", detector.main),
    Step("enhancement", enhancement.main),
    *(Step("retrain", retrain.main, group) for group in GROUPS),
    Step("repair", repair.main),
    Step("closed_loop", closed_loop.main),
    Step("report", report.main),
]
FOR_BUILT_IN = [*START_BUILT_IN, *SEARCHING, *REPRODUCTION]
# The pipeline's report also writes a part of the first page.
FOR_OWN = [*START_OWN, *SEARCHING, *REPORTING[:-1], Step("run_report", run_report.main)]
FOR_CONDITIONS = {step.name: step.work for step in BY_CONDITIONS[:-1]} | {
    "run_report": run_report.by_conditions
}


def imports(file: Path) -> set[Path]:
    """The project's files that `file` imports. Paths start at the project's root."""
    names: list[str] = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return set(filter(Path.is_file, (Path(f"{name.replace('.', '/')}.py") for name in names)))


@cache
def all_imports(file: Path) -> frozenset[Path]:
    return frozenset({file}).union(*map(all_imports, imports(file)))


def _code(script: str, most: float = 0) -> list[str]:
    """Files, or whole folders. A folder's templates go with any of its modules."""
    if script in BRIEF:
        return ["fuzzgan", "stages"]
    used = all_imports(Path(f"stages/{script}.py"))

    def listed(folder: Path) -> list[Path]:
        own, modules = [path for path in used if path.parent == folder], [*folder.glob("[!_]*.py")]
        packages = [path.parent for path in folder.glob("*/__init__.py")]
        inner = [path for package in packages for path in listed(package)]
        if folder.parent.name and len(own) > most * len(modules) and {*packages} <= {*inner}:
            return [folder]
        return [*own, *(folder.glob("templates") if own else ()), *inner]

    return sorted(p.as_posix() for top in ("stages", "fuzzgan") for p in listed(Path(top)))


def _declared(step: Step, job: Job) -> dict[str, list[str]]:
    """One step's params, deps and outs."""
    found: dict[str, list[str]] = {"params": [], "deps": [], "outs": []}
    job = replace(job, step=step)
    for need in all_needs(step.work):
        if isinstance(need, File) and (path := need.path(job)):
            parts = (need.holds or [""]) if isinstance(need, Out) else [""]
            found["outs" if isinstance(need, Out) else "deps"] += [
                (path / p).as_posix() for p in parts
            ]
        elif isinstance(need, Setting) and job.is_for("built-in"):
            found["params"].append(f"{job.subject}.{need.section(job)}")
        elif isinstance(need, Setting) and job.is_for(need.only):
            found["deps"].append(f"{job.folders.work.as_posix()}/settings/{need.section(job)}.json")
        elif isinstance(need, Top):
            found["params"].append(need.key)
        elif isinstance(need, Given):
            found["params"] += [key.format(subject=job.subject) for key in need.keys]
    return found


def _merged(lists: dict[str, list[str]]) -> list[str]:
    """Of a stage's variants. What each has under its own name stands once."""
    general = {
        v: [x.replace(v, "${item.variant}") if v else x for x in xs] for v, xs in lists.items()
    }
    return sorted(
        {
            pattern
            if len(lists) > 1 and all(pattern in each for each in general.values())
            else name
            for variant, names in lists.items()
            for name, pattern in zip(names, general[variant], strict=True)
        }
    )


def _stage(steps: list[Step], job: Job, subject: str, arguments: str) -> dict[str, Any]:
    """`steps` are the variants of one script. `subject` is how DVC names the job's."""
    each = {step.variant: _declared(step, job) for step in steps}
    if job.is_for("own") and (other := FOR_CONDITIONS.get(steps[0].name)):
        for key, names in _declared(replace(steps[0], work=other), job).items():
            each[steps[0].variant][key] += names
    params, deps, outs = (
        [
            name.replace(job.subject, subject)
            for name in _merged({v: d[key] for v, d in each.items()})
        ]
        for key in ("params", "deps", "outs")
    )
    stage: dict[str, Any] = {
        "cmd": f"python -m stages.{steps[0].name} {subject} {arguments}".strip(),
        "params": params,
        "deps": [*_code(steps[0].name, MOST if trains(steps[0].work) else 0), CHECKED, *deps],
    }
    for out in outs:
        kind = {"metrics.json": "metrics", "coverage.csv": "plots"}.get(Path(out).name, "outs")
        options = {"cache": False} | (PLOT if kind == "plots" else {})
        stage.setdefault(kind, []).append({out: options} if out.startswith("reports/") else out)
    return {key: value for key, value in stage.items() if value}


def _built_in() -> Iterator[tuple[str, dict[str, Any]]]:
    job, subject = job_for(BUILT_IN[0], "${item.budget}"), "${item.subject}"
    for name in dict.fromkeys(step.name for step in FOR_BUILT_IN):
        steps = [step for step in FOR_BUILT_IN if step.name == name]
        matrix: dict[str, Any] = {"subject": "${subjects}"}
        matrix |= {"budget": ["${budget}"]} if name != "download" else {}
        matrix |= {"variant": [step.variant for step in steps]} if steps[0].variant else {}
        arguments = " ".join(f"${{item.{key}}}" for key in list(matrix)[1:])
        yield name, {"matrix": matrix} | _stage(steps, job, subject, arguments)


def _own() -> Iterator[tuple[str, dict[str, Any]]]:
    job = job_for("${key}", "${budget}")
    for step in FOR_OWN:
        stage = _stage([step], job, job.subject, f"${{budget}} {step.variant}")
        if step in START_OWN:  # DVC cannot see a user's code, weights or images change.
            stage["always_changed"] = True
        name = step.variant if step.name == "train_judge" else step.name.removeprefix("run_")
        yield f"own_{name}", {"foreach": "${own}", "do": stage}


def pipeline() -> dict[str, Any]:
    # As params, all of the file would stand in dvc.lock, which DVC writes anew after each stage.
    check = {"deps": [*_code("check"), "params.yaml"], "outs": [CHECKED]}
    summary = {
        "params": ["subjects", "own", "budget"],
        "deps": [*_code("summary"), FINDINGS.as_posix()],
        "outs": [{"reports/README.md": {"cache": False}}],
    }
    return {
        "check": {"cmd": "python -m stages.check"} | check,
        **dict(_built_in()),
        "summary": {"cmd": "python -m stages.summary"} | summary,
        **dict(_own()),
    }


if __name__ == "__main__":
    text = yaml.safe_dump(
        {"stages": pipeline()}, sort_keys=False, default_flow_style=None, width=90
    )
    write_bytes(Path("dvc.yaml"), (HEADER + text).encode())
