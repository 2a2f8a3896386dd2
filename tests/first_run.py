"""`make test-newest`: the installed command does its main job, on a model and images made here."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.users import RUN, write_user


def fuzzgan(folder, command):
    program = Path(sys.executable).with_name("fuzzgan")
    done = subprocess.run([program, *command.split(), "--json"], cwd=folder, stdout=subprocess.PIPE)
    return done.returncode, json.loads(done.stdout)


if __name__ == "__main__":
    assert not any(map(find_spec, ("foolbox", "dvc", "pytest"))), "This is no user's install."
    with TemporaryDirectory() as name:
        status, run = fuzzgan(write_user(Path(name)), f"{RUN} --out run")
        assert (status, run["tests"]) == (0, 20), run
        gate = "replay run/suite --model net.py:build --min-accuracy 0.5 --weights"
        statuses = [
            fuzzgan(name, f"{gate} {file}")[0] for file in ("frail.safetensors", "strong.pt")
        ]
        assert statuses == [1, 0], statuses
    print(f"fuzzgan run and replay work on Python {sys.version.split()[0]}.")
