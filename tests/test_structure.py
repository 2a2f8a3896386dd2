"""Imports run one way, and DVC knows every module that a stage runs."""

import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import PurePosixPath

import pytest
import yaml

from tests.making import ROOT

STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
# Each may import only from those before it.
ORDER = [
    *("errors", "files", "settings", "compute", "devices", "data", "imaging", "networks", "target"),
    *("coverage", "validity", "training", "fuzzing", "baselines", "evaluation", "params", "report"),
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
    assert STAGES[name]["cmd"].split()[:3] == ["python", "-m", f"stages.{name}"]
    listed = set(STAGES[name]["deps"])
    code = all_imports(f"stages/{name}.py")
    assert [f for f in code if listed.isdisjoint([f, str(PurePosixPath(f).parent)])] == []


def test_package_files_hold_no_code_that_deps_would_miss():
    for file in [*(ROOT / "fuzzgan").rglob("__init__.py"), ROOT / "stages" / "__init__.py"]:
        assert [type(node) for node in ast.parse(file.read_bytes()).body] == [ast.Expr], file


def test_only_the_report_depends_on_report_code():
    users = [
        name for name, stage in STAGES.items() if any("fuzzgan/report" in d for d in stage["deps"])
    ]
    assert users == ["report", "summary"]


def test_only_scoring_sees_the_auditor():
    users = [name for name, stage in STAGES.items() if any("auditor" in d for d in stage["deps"])]
    assert users == ["error_rate"]


def test_imports_run_one_way():
    def rank(file):
        return ORDER.index(PurePosixPath(file).parts[1].removesuffix(".py"))

    for path in (ROOT / "fuzzgan").rglob("*.py"):
        file = path.relative_to(ROOT).as_posix()
        for imported in imports(file):
            assert imported.startswith("fuzzgan/")
            assert rank(imported) <= rank(file), f"{file} imports {imported}"


@pytest.mark.slow
def test_the_wheel_holds_the_package_and_its_templates(tmp_path):
    shutil.copytree(ROOT / "fuzzgan", tmp_path / "fuzzgan")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").iterdir())) as wheel:
        packed = set(wheel.namelist())
    sources = (p for p in (ROOT / "fuzzgan").rglob("*") if p.suffix in (".py", ".jinja", ".typed"))
    assert {path.relative_to(ROOT).as_posix() for path in sources} <= packed
