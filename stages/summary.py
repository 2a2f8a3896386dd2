"""Write reports/README.md from this budget's findings, and those of any run at `full`."""

from pathlib import Path

from fuzzgan.errors import guarded
from fuzzgan.files import write_bytes
from fuzzgan.report.not_run import not_run_section
from fuzzgan.report.published import PUBLISHED
from fuzzgan.settings import general_settings, read_params
from stages.runner import FINDINGS, PARAMS


def main() -> None:
    general = general_settings(params := read_params(PARAMS))
    names = [*general.subjects, *params["own"]]
    parts = [(FINDINGS / f"{name}-{general.budget}.md").read_bytes() for name in names]
    for name in (*PUBLISHED, *params["own"]):
        if name in names and general.budget == "full":
            continue
        if (full := FINDINGS / f"{name}-full.md").exists():
            parts.append(full.read_bytes())
        elif name not in names:
            parts.append(not_run_section(name).encode())
    write_bytes(Path("reports/README.md"), b"\n".join([b"# Findings\n", *parts]))


if __name__ == "__main__":
    guarded(main)
