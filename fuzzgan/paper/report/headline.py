"""The few figures that matter, for `dvc exp show` and `dvc plots`."""

from typing import Any

import pandas as pd

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.quality_tables import carried_over
from fuzzgan.paper.report.results import Results


def metrics(results: Results) -> dict[str, Any]:
    def of(method: str) -> dict[str, Any]:
        figures = {
            "lambda1": results.trained_with(method)["lambda1"],
            **{key: results.quality[method][key] for key in ("errors", "confirmed", "distinct")},
            "coverage": results.coverage(method),
            "carry_over": carried_over(results, method),
            "repaired": results.models[method]["tests"][method],
        }
        rounded = {key: value and round(value, 4) for key, value in figures.items()}
        return rounded | {"valid": not results.problems(method)}

    return {method: of(method) for method in METHODS}


def coverage_csv(results: Results) -> str:
    growth = results.enhancement["growth"]
    frame = pd.DataFrame({name: pd.Series(growth[name]["curve"]) for name in (*METHODS, "real")})
    frame.index += 1
    return frame.to_csv(index_label="tests", float_format="%.4f", lineterminator="\n")
