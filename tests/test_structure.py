"""Imports run one way, and dvc.yaml is what the steps declare."""

import ast
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import yaml

from fuzzgan.steps.job import File, Out, all_needs
from fuzzgan.steps.order import BY_CONDITIONS, REPORTING, SEARCHING, START_BUILT_IN, START_OWN
from stages.dvc_yaml import FOR_BUILT_IN, FOR_OWN, all_imports, imports, pipeline
from stages.runner import job_for
from tests.making import ROOT

# Each may import only from those before it. docs/architecture.md has the picture.
ORDER = [
    *("core", "data", "layouts", "reading", "downloads", "domains", "networks", "classifiers"),
    *(
        "coverage",
        "training",
        "oracle",
        "searches",
        "suites",
        "find",
        "scoring",
        "repair",
        "checking/conditions",
        "checking/settings",
    ),
    *("params", "checking", "report", "steps"),
    *("api", "__init__", "cli", "__main__", "paper"),
]
STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_bytes())["stages"]
DEPS = {name: stage.get("do", stage)["deps"] for name, stage in STAGES.items()}


@pytest.fixture(autouse=True)
def _at_the_root(monkeypatch):
    monkeypatch.chdir(ROOT)


def rerun_by(path):
    return {name for name, deps in DEPS.items() if any(Path(path).is_relative_to(d) for d in deps)}


def test_dvc_yaml_is_current():
    assert pipeline() == STAGES, "run: make dvc.yaml"


@pytest.mark.parametrize("name", STAGES)
def test_deps_hold_all_of_a_stages_code(name):
    module = STAGES[name].get("do", STAGES[name])["cmd"].split()[2]
    code = all_imports(Path(f"{module.replace('.', '/')}.py"))
    assert Path("fuzzgan/core/errors.py") in code
    assert [file for file in code if name not in rerun_by(file)] == []


@pytest.mark.parametrize(
    "steps",
    [
        FOR_OWN,
        [*START_OWN, *BY_CONDITIONS],
        [*START_BUILT_IN, *SEARCHING, *REPORTING],
        FOR_BUILT_IN,
    ],
)
def test_each_step_reads_only_what_earlier_ones_wrote(steps):
    job, written = job_for("mine" if steps[0] in START_OWN else "mnist"), [Path("answers")]
    for step in steps:
        files = [need for need in all_needs(step.work) if isinstance(need, File)]
        paths = {need: path for need in files if (path := need.path(replace(job, step=step)))}
        for path in (path for need, path in paths.items() if not isinstance(need, Out)):
            assert any(made.is_relative_to(path) for made in written), (step.label, path)
        written += [path for need, path in paths.items() if isinstance(need, Out)]


@pytest.mark.parametrize(
    "path",
    [
        "fuzzgan/layouts/tables.py",
        "fuzzgan/suites/saving.py",
        "fuzzgan/find.py",
        "fuzzgan/searches/conditions/learner.py",
        "fuzzgan/report/run_page.py",
        "fuzzgan/paper/report/claims.py",
        "fuzzgan/searches/baselines/gradient.py",
        "fuzzgan/cli/text.py",
    ],
)
def test_no_edit_of_these_trains_a_network_again(path):
    assert Path(path).is_file()
    assert not [name for name in rerun_by(path) if "train_" in name or "warm_start" in name]


def test_package_files_hold_no_code_that_deps_would_miss():
    for file in [*Path("fuzzgan").glob("*/**/__init__.py"), Path("stages/__init__.py")]:
        assert [type(node) for node in ast.parse(file.read_bytes()).body] == [ast.Expr], file


def test_only_the_suites_last_filter_and_scoring_see_the_auditor():
    users = [name for name, deps in DEPS.items() if any("weights/auditor" in d for d in deps)]
    assert users == ["fuzz", "error_rate", "own_fuzz", "own_audit"]


def test_imports_run_one_way_and_never_from_the_tool_to_the_paper():
    def rank(file):
        name = file.relative_to("fuzzgan").with_suffix("").as_posix()
        return ORDER.index(name if name in ORDER else name.partition("/")[0])

    for file in Path("fuzzgan").rglob("*.py"):
        for imported in imports(file):
            assert rank(imported) <= rank(file), f"{file} imports {imported}"


def test_no_files_import_each_other_in_a_ring():
    files = (p for name in ("fuzzgan", "stages", "benchmarks") for p in Path(name).rglob("*.py"))
    graph = {file: imports(file) for file in files}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)
