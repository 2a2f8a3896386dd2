"""Write reports/README.md from this budget's findings, and those of any run at `full`."""

from pathlib import Path

from fuzzgan.core.errors import guarded
from fuzzgan.core.files import write_bytes
from fuzzgan.core.settings import general_settings, read_params
from fuzzgan.paper.report.not_run import not_run_section
from fuzzgan.paper.report.published import PUBLISHED
from stages.runner import FINDINGS, PARAMS

KEPT = (
    "Whether a claim reproduced is settled at `full`, the paper's own budget. Those parts are kept "
    "from longer runs: with today's `params.yaml`, `dvc repro` remakes only the `{}` ones.\n"
)


def main() -> None:
    general = general_settings(params := read_params(PARAMS))
    running, parts, kept = [*general.subjects, *params["own"]], [], False
    for name in dict.fromkeys([*running, *PUBLISHED]):
        budgets = ["full"] if (FINDINGS / f"{name}-full.md").exists() else []
        if name in running and general.budget not in budgets:
            kept |= bool(budgets)
            budgets.append(general.budget)
        found = [(FINDINGS / f"{name}-{budget}.md").read_bytes() for budget in budgets]
        parts += found or [not_run_section(name).encode()]
    lead = [KEPT.format(general.budget).encode()] if kept else []
    write_bytes(Path("reports/README.md"), b"\n".join([b"# Findings\n", *lead, *parts]))


if __name__ == "__main__":
    guarded(main)
