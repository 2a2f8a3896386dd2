"""The few figures that matter: for the first page, and for `dvc exp show` and `dvc plots`."""

from statistics import mean
from typing import Any

import pandas as pd

from fuzzgan.fuzzing.methods import METHODS
from fuzzgan.report.markdown import NOT_RUN, gain, percent, percent_of, table
from fuzzgan.report.quality_tables import NOT_REPORTED
from fuzzgan.report.results import Results


def _coverage(results: Results, method: str) -> float:
    return float(mean(results.enhancement["growth"][method]["covered"])) / results.neurons


def headline_table(results: Results) -> str:
    paper = results.published
    sampled = f"(over {paper.sampled_neurons})"
    published = {
        "Errors, of all candidates": percent(paper.error_rate),
        "Confirmed faults, of all candidates": NOT_REPORTED,
        "Distinct, of confirmed faults": NOT_REPORTED,
        f"Inception score (real images: {_inception(results, 'real')})": (
            f"{paper.inception_generated:.2f} (real: {paper.inception_real:.2f})"
        ),
        f"Output of the neuron aimed at, over {results.wider_neurons}": (
            f"{gain(paper.output_gain)} {sampled}"
        ),
        "Its activations": f"{gain(paper.activation_gain)} {sampled}",
        f"Coverage with up to {results.settings.enhancement.suite_size:,} tests": percent(
            paper.coverage
        ),
        "Relative gain from retraining": gain(paper.retraining_gain),
        "The same gain for the control": NOT_REPORTED,
    }
    columns = []
    for method in METHODS:
        quality, gains = results.quality[method], results.enhancement["gains"][method]["wider"]
        columns.append(
            [
                percent(quality["errors"]),
                percent(quality["confirmed"]),
                percent_of(quality["distinct"], quality["sample"]),
                _inception(results, method),
                gain(gains["processed"]),
                gain(gains["activations"]),
                percent(_coverage(results, method)),
                *(gain(results.mixed_gain(model, method)[1]) for model in (method, "control")),
            ]
        )
    header = [
        f"`{method}`{' (not valid)' if results.problems(method) else ''}" for method in METHODS
    ]
    return table(
        ["", "The paper", *header], zip(published, published.values(), *columns, strict=True)
    )


def _inception(results: Results, source: str) -> str:
    return f"{results.inception[source]['score']:.2f}" if results.inception else NOT_RUN


def metrics(results: Results) -> dict[str, Any]:
    def of(method: str) -> dict[str, Any]:
        figures = {
            "lambda1": results.trained_with(method)["lambda1"],
            **{key: results.quality[method][key] for key in ("errors", "confirmed", "distinct")},
            "coverage": _coverage(results, method),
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
