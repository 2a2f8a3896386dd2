"""Check all of params.yaml before anything is trained."""

from pathlib import Path

from fuzzgan.core.errors import guarded
from fuzzgan.core.files import write_json
from fuzzgan.core.settings import read_params
from fuzzgan.paper.params import check_params
from stages.runner import PARAMS


def main() -> None:
    check_params(read_params(PARAMS))
    # Never changes, so it orders the other stages after this one without rerunning them.
    write_json(Path("artifacts/checked.json"), {"checked": True})


if __name__ == "__main__":
    guarded(main)
