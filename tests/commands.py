"""One small run of the command on a user's own model, for tests to start from."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from fuzzgan.cli.main import main
from tests.users import RUN, write_user


def status_of(command):
    with pytest.raises(SystemExit) as ended:
        main(command.split())
    return ended.value.code


@pytest.fixture(scope="session")
def users_run(tmp_path_factory):
    with chdir(folder := write_user(tmp_path_factory.mktemp("user"))):
        assert status_of(f"{RUN} --out run") == 0
    return folder


@pytest.fixture
def call(users_run, tmp_path, monkeypatch, capsys):
    """In a copy of the user's folder. Gives the JSON result."""
    shutil.copytree(users_run, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        assert status_of(f"{command} --json") == status
        return json.loads(capsys.readouterr().out)

    return run


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}
