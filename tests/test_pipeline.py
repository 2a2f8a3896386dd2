"""The smoke pipeline through real DVC, on data made here. Tests start from one finished run."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
import yaml

from benchmarks.speed import __main__ as bench
from benchmarks.speed import loop, race, timing, training
from fuzzgan.classifiers.white_box import WhiteBox
from fuzzgan.networks.targets import LeNet1
from fuzzgan.networks.weights import fingerprint, load_network
from fuzzgan.suites.suite import load_suite
from tests.browsers import download, rate
from tests.making import ROOT, checksums, idx_files, write_mirror
from tests.projects import call, contents, environment, make_project, stages_run

pytestmark = pytest.mark.slow

ARTIFACTS = Path("artifacts/mnist-smoke")
SAVING_OFTEN = (
    "import runpy, time, fuzzgan.training.loop as loop; loop.CHECKPOINT_SECONDS = 0;"
    "loop.tqdm = lambda steps, *_, **__: (time.sleep({pause} * (n == 20)) or n for n in steps);"
    "runpy.run_module('stages.warm_start', run_name='__main__', alter_sys=True)"
)
UNTOUCHED_BY_LAMBDA = {
    "download@mnist",
    *(
        f"{name}@mnist-smoke"
        for name in (
            "prepare",
            "train_target",
            "calibrate",
            "warm_start",
            "baselines",
            "train_witnesses",
        )
    ),
    *(f"train_judge@mnist-smoke-{name}" for name in ("referee", "auditor")),
    *(f"{name}@mnist-smoke-baselines" for name in ("inception_score", "retrain")),
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline") / "project"
    files = idx_files(train=2200, test=300)
    write_mirror(folder.parent / "mirror", files)
    params = yaml.safe_load((ROOT / "params.yaml").read_bytes())
    params |= {"budget": "smoke", "device": "cpu", "lambda1": None}
    params["mnist"]["download"] |= {"md5": checksums(files), "mirrors": [], "wheel": None}
    # A target that has learned nothing, so that both suites have tests on any machine.
    params["mnist"]["train_target"]["learning_rate"] = 1e-6
    # A bar's height is its class, so large shifts would change it.
    for judge in ("referee", "auditor"):
        params["mnist"][judge]["augmentation"] = 0.3
    params["mnist"]["refereed"]["edit"]["bounds"]["max_warp"] = 0.05
    params["mnist"]["paper"]["warm_start"] = False  # As at the full budget.
    make_project(folder, params)
    for command in ("dvc repro", "git add .", "git commit --no-gpg-sign -m smoke"):
        call(folder, command)
    return folder


@pytest.fixture
def project(finished, tmp_path):
    shutil.copytree(finished.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "project"


def test_the_report_is_whole(finished):
    page = (finished / "reports/mnist-smoke/README.md").read_text("utf-8")
    tables = (
        f"### Table {number}:" for number in ("I", "II", "III", "IV", "V", "VI", "VII", "VIII")
    )
    for heading in (
        *tables,
        "### Figure 4",
        "### Figure 5",
        "### Figure 6",
        "### Retraining matrix",
        "### Carry-over",
        "| Unseen corruptions",
    ):
        assert heading in page
    assert re.search(r"\| Real images +\| 2\.52 +\| not run", page)
    assert not re.search(r"\b(nan|None)\b", page)
    for file in (finished / "reports").rglob("README.md"):
        for link in re.findall(r"]\(([^)#]+)", file.read_text("utf-8")):
            assert (file.parent / link).exists() or (ROOT / link.lstrip("./")).exists()
    assert not list((finished / ".resume").glob("*"))


def test_the_default_never_touches_lsun_and_says_that_it_was_not_run(finished):
    assert "lsun" not in " ".join(yaml.safe_load((finished / "dvc.lock").read_text())["stages"])
    assert [path.name for path in (finished / "data").iterdir()] == ["mnist"]
    page = (finished / "reports/README.md").read_text("utf-8")
    assert re.search(r"\| 75\.5% +\| not run", page)
    assert "26,350,800 steps" in page  # 21,959 whole batches, 1,200 times.


@pytest.mark.parametrize("method", ["paper", "refereed"])
def test_a_saved_suite_fails_the_saved_target(finished, compute, method):
    folder = finished / ARTIFACTS / f"suite-{method}"
    network = load_network(LeNet1, finished / ARTIFACTS / "weights/target.safetensors", compute)
    suite, target = load_suite(folder), WhiteBox(network, ["logits"], network.shape)
    assert suite.summary["target_fingerprint"] == fingerprint(network)
    assert len(suite.tests) > 0
    assert target.predict(suite.tests.pixels).tolist() == suite.predicted.tolist()
    assert (suite.predicted != suite.tests.labels).all()
    if method == "refereed":
        assert pd.read_csv(folder / "manifest.csv")["referee_confidence"].min() > 0.9


def test_the_command_gives_the_pipelines_suite(project):
    call(project, f"{sys.executable} -m fuzzgan run --subject mnist --out ../run")
    for file in ("manifest.csv", "summary.json"):
        ours = (project.parent / "run/suite" / file).read_bytes()
        assert ours == (project / ARTIFACTS / "suite-refereed" / file).read_bytes()


def test_a_second_repro_does_nothing_and_report_edits_retrain_nothing(project):
    assert stages_run(call(project, "dvc repro")) == set()
    with (project / "fuzzgan/paper/report/templates/subject.md.jinja").open("a") as template:
        template.write("More.\n")
    assert stages_run(call(project, "dvc repro")) == {"check", "report@mnist-smoke", "summary"}


def test_the_study_from_the_first_click_to_the_table(project, tab):
    report, key = project / "reports/mnist-smoke", project / ARTIFACTS / "study.json"
    assert re.search(r"Raters +\| 30 +\| not run", (report / "README.md").read_text("utf-8"))
    key = json.loads(key.read_text())
    page = tab(report / "study.html")
    page.on("dialog", lambda dialog: dialog.accept())
    for always_real in (False, True):
        origins = ["g" if generated and not always_real else "r" for generated in key["generated"]]
        rate(page, zip(origins, map(str, key["labels"]), strict=True))
        saved = download(page, "Save my answers", project / "answers")
        page.get_by_text("Start again").click()
    other = saved.read_text().replace(key["study"], "mnist-quick-s0")
    (project / "answers/old_*.csv").write_text(other)
    ran = stages_run(call(project, "dvc repro"))
    assert ran == {"answers@mnist-smoke", "report@mnist-smoke", "summary"}
    table = (report / "README.md").read_text("utf-8")
    assert re.search(r"Raters +\| 30 +\| 2 ", table)
    assert re.search(r"49\.17% +\| 75\.0% \(", table)
    assert re.search(r"intended class +\| not reported +\| 100\.0% \(", table)
    assert re.search(r"Refused.*mnist-quick-s0.*old\\_\\\*\.csv", table)


def test_a_problem_is_said_on_the_first_page_and_in_the_metrics(project):
    path = project / ARTIFACTS / "suite-refereed/summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"problems": ["It has collapsed."]}))
    call(project, "python -m stages.report mnist smoke")
    call(project, "python -m stages.summary")
    page = (project / "reports/README.md").read_text("utf-8")
    assert page.index("It has collapsed.") < page.index("no valid result for `refereed`")
    assert not json.loads((project / "reports/mnist-smoke/metrics.json").read_text())["refereed"][
        "valid"
    ]


def test_a_full_run_stays_on_the_first_page(project):
    (project / "reports/.findings/mnist-full.md").write_text("## The long run\n")
    assert stages_run(call(project, "dvc repro --single-item summary")) == {"summary"}
    page = (project / "reports/README.md").read_text("utf-8")
    assert "remakes only the `smoke` ones" in page
    titles = re.findall(r"^## (.*)", page, re.M)
    assert titles == ["The long run", "LeNet-1 on MNIST, `smoke` budget", "VGG-11 on LSUN: not run"]


def test_the_same_seed_gives_the_same_bytes_through_kills_and_ctrl_c(project, finished):
    for folder in ("artifacts", "reports", ".dvc/cache"):
        shutil.rmtree(project / folder)
    # Each signal comes as soon as a stage has begun to write.
    for written, sent in (
        ("weights/*target*", signal.SIGKILL),
        ("weights/*clean_generator*", signal.SIGINT),
        ("*suite-*", signal.SIGKILL),
        ("../../reports/*/figures/*", signal.SIGKILL),
    ):
        options = {"cwd": project, "env": environment(project), "start_new_session": True}
        with subprocess.Popen(["dvc", "repro"], **options) as dvc:
            while dvc.poll() is None and not any((project / ARTIFACTS).glob(written)):
                time.sleep(0.005)
            os.killpg(dvc.pid, sent)
    call(project, "dvc repro")
    ours, theirs = contents(project), contents(finished)
    assert ours.keys() == theirs.keys()
    assert [path for path in ours if ours[path] != theirs[path]] == []


def test_a_lambda_experiment_reruns_only_what_lambda_affects(project):
    ran = stages_run(call(project, "dvc exp run -S lambda1=0.1"))
    assert {"train_paper@mnist-smoke", "train_refereed@mnist-smoke", "report@mnist-smoke"} <= ran
    assert set(yaml.safe_load((project / "dvc.lock").read_text())["stages"]) >= UNTOUCHED_BY_LAMBDA
    assert ran.isdisjoint(UNTOUCHED_BY_LAMBDA)
    difference = json.loads(call(project, "dvc metrics diff --json"))[
        "reports/mnist-smoke/metrics.json"
    ]
    assert difference["refereed.lambda1"]["new"] == difference["paper.lambda1"]["new"] == 0.1
    assert "refereed.confirmed" in call(project, "dvc exp show --csv")
    assert "coverage.csv" in call(project, "dvc plots diff --json")


def test_two_experiments_at_once_share_the_data_and_disturb_nothing(project, finished):
    shutil.rmtree(project.parent / "mirror")

    def experiment(images):
        change = f"-n e{images} -S mnist.repair.real_images={images}"
        return stages_run(call(project, f"dvc exp run --temp {change}"))

    with ThreadPoolExecutor() as pool:
        first = pool.submit(experiment, 30)
        while not first.done() and not any(
            project.glob(".dvc/tmp/exps/*/*/artifacts/checked.json")
        ):
            time.sleep(0.05)  # DVC itself sets up one experiment at a time.
        for ran in (experiment(31), first.result()):
            assert ran - {"summary"} == {"check", "repair@mnist-smoke", "report@mnist-smoke"}
    assert contents(project) == contents(finished)
    for images in (30, 31):
        call(project, f"dvc exp apply e{images}")
        assert f"plus {images} held-out" in (project / "reports/mnist-smoke/README.md").read_text()


def test_a_queued_experiment_runs_with_the_code_as_it_was_queued(project, finished):
    shutil.rmtree(project.parent / "mirror")
    call(project, "dvc exp run --queue -n sweep -S mnist.repair.real_images=30")
    (project / "fuzzgan/core/errors.py").write_text("raise SystemExit('edited after queueing')")
    output = call(project, "dvc exp run --run-all")
    assert stages_run(output) - {"summary"} == {"check", "repair@mnist-smoke", "report@mnist-smoke"}
    assert contents(project) == contents(finished)
    call(project, "dvc exp apply sweep")
    assert "plus 30 held-out" in (project / "reports/mnist-smoke/README.md").read_text()


def test_two_trainings_that_share_their_resume_state_both_end_right(project, finished):
    (other := project.parent / "other").mkdir()
    shutil.copy(project / "params.yaml", other)
    shutil.copytree(project / "artifacts", other / "artifacts")
    command = [sys.executable, "-c", SAVING_OFTEN.format(pause=0), "mnist", "smoke"]
    shared = environment(project) | {"DVC_ROOT": str(project), "PYTHONPATH": str(project)}
    processes = [subprocess.Popen(command, cwd=place, env=shared) for place in (project, other)]
    assert [process.wait() for process in processes] == [0, 0]
    assert contents(other).items() <= contents(project).items() == contents(finished).items()


def test_a_generator_is_never_used_with_another_target(project):
    weights = project / ARTIFACTS
    shutil.copy(
        weights / "retrained/ours/paper.safetensors", weights / "weights/target.safetensors"
    )
    shutil.rmtree(weights / "suite-paper")
    output = call(project, "python -m stages.fuzz mnist smoke paper", succeeds=False)
    assert "trained against another target" in output


def test_the_benchmark_fills_every_table(project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    monkeypatch.setattr(sys, "argv", ["bench", "--faults", "4"])
    monkeypatch.setattr(bench, "apart", timing._with_peak)
    for module, name, value in (
        (timing, "REPEATS", 1),
        (race, "HEAT_SECONDS", 0),
        (race, "SECOND_HEAT_SECONDS", 0),
        (race, "MAX_SECONDS", 0),
        (loop, "TURN_SECONDS", 0),
        (training, "SECONDS", 0),
    ):
        monkeypatch.setattr(module, name, value)
    before = contents(project)
    bench.main()
    parts = capsys.readouterr().out.split("### ")[1:]
    assert [bool(re.search(r"\d(×|%)", part)) for part in parts] == [True] * 6
    assert contents(project) == before


def test_a_bad_parameter_stops_the_pipeline_before_any_training(project):
    output = call(project, "dvc exp run -S seed=1 -S mnist.retrain.epochs=0", succeeds=False)
    assert "mnist.retrain.epochs" in output
    assert "Traceback" not in output
    assert stages_run(output) == {"check"}


def test_a_killed_stage_resumes_only_under_the_same_settings(project, finished):
    command = [sys.executable, "-c", SAVING_OFTEN.format(pause=60), "mnist", "smoke"]
    with subprocess.Popen(command, cwd=project, env=environment(project)) as process:
        while process.poll() is None and not list(project.glob(".resume/*.pt")):
            time.sleep(0.05)
        process.kill()
    (checkpoint,) = project.glob(".resume/*.pt")
    params, stage = project / "params.yaml", "python -m stages.warm_start mnist smoke"
    original = params.read_text()
    params.write_text(original.replace("dropout: 0.1", "dropout: 0.2"))
    call(project, stage)
    assert checkpoint.exists()
    assert contents(project) != contents(finished)
    params.write_text(original)
    code = (script := project / "stages/warm_start.py").read_text()
    script.write_text(f"{code}# Changed.\n")
    call(project, stage)
    assert checkpoint.exists()
    script.write_text(code)
    call(project, stage)
    assert not checkpoint.exists()
    assert contents(project) == contents(finished)
