"""Write reports/README.md from each subject's findings."""

from pathlib import Path

from fuzzgan.files import write_bytes
from fuzzgan.settings import general_settings, read_params
from stages.runner import FINDINGS, PARAMS, guarded


def main() -> None:
    general = general_settings(read_params(PARAMS))
    parts = [(FINDINGS / f"{name}-{general.budget}.md").read_bytes() for name in general.subjects]
    write_bytes(Path("reports/README.md"), b"\n".join([b"# Findings\n", *parts]))


if __name__ == "__main__":
    guarded(main)
