"""Imports run one way, and DVC knows every module that a stage runs."""

import ast
from graphlib import TopologicalSorter
from pathlib import PurePosixPath

import pytest
import yaml

from tests.making import ROOT

STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].items()
}
# Each may import only from those before it.
ORDER = [
    *("errors", "files", "spreadsheet", "settings", "compute", "torch_state", "devices"),
    *(
        "data",
        "imaging",
        "networks",
        "target",
        "coverage",
        "validity",
        "training",
        "fuzzing",
        "baselines",
    ),
    *("evaluation", "study", "own/settings", "params", "own", "web", "report", "workflow"),
    *("api", "__init__", "cli"),
    "__main__",
]


def imports(file):
    names = []
    for node in ast.walk(ast.parse((ROOT / file).read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    files = (f"{name.replace('.', '/')}.py" for name in names)
    return {file for file in files if (ROOT / file).is_file()}


def all_imports(file):
    found, waiting = set(), [file]
    while waiting:
        found.add(current := waiting.pop())
        waiting += imports(current) - found
    return found


@pytest.mark.parametrize("name", STAGES)
def test_deps_hold_all_of_a_stages_code(name):
    python, flag, module = STAGES[name]["cmd"].split()[:3]
    assert (python, flag) == ("python", "-m")
    listed = set(STAGES[name]["deps"])
    assert all((ROOT / d).exists() for d in listed if d.startswith(("fuzzgan/", "stages/")))
    code = all_imports(f"{module.replace('.', '/')}.py")
    assert [f for f in code if listed.isdisjoint([f, str(PurePosixPath(f).parent)])] == []


def test_package_files_hold_no_code_that_deps_would_miss():
    for file in [*(ROOT / "fuzzgan").glob("*/__init__.py"), ROOT / "stages" / "__init__.py"]:
        assert [type(node) for node in ast.parse(file.read_bytes()).body] == [ast.Expr], file


def test_only_the_report_depends_on_report_code():
    users = [
        name for name, stage in STAGES.items() if any("fuzzgan/report" in d for d in stage["deps"])
    ]
    assert users == ["report", "summary", "own_report"]


def test_only_the_suites_last_filter_and_scoring_see_the_auditor():
    users = [
        name for name, stage in STAGES.items() if any("weights/auditor" in d for d in stage["deps"])
    ]
    assert users == ["fuzz", "error_rate", "own_fuzz", "own_audit"]


def test_imports_run_one_way():
    def rank(file):
        name = file.removeprefix("fuzzgan/").removesuffix(".py")
        return ORDER.index(name if name in ORDER else name.partition("/")[0])

    for path in (ROOT / "fuzzgan").rglob("*.py"):
        file = path.relative_to(ROOT).as_posix()
        for imported in imports(file):
            assert imported.startswith("fuzzgan/")
            assert rank(imported) <= rank(file), f"{file} imports {imported}"


def test_no_files_import_each_other_in_a_ring():
    files = (p for name in ("fuzzgan", "stages", "benchmarks") for p in (ROOT / name).rglob("*.py"))
    graph = {(file := p.relative_to(ROOT).as_posix()): imports(file) for p in files}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)
